#include "support.h"

#include <stdio.h>
#include <sys/mman.h>

int start_runtime(void **state)
{
    setenv("FOOTHILL_CPU_DEVICES", "2", 1);
    setenv("FOOTHILL_THREADS", "3", 1);
    return aclInit(NULL) || aclrtSetDevice(0);
}

int stop_runtime(void **state)
{
    return aclFinalize();
}

bool is_on_cpu(void)
{
    const char *backend = getenv("FOOTHILL_BACKEND");
    return !backend || strcmp(backend, "cuda") != 0;
}

int device_count(void)
{
    uint32_t count;
    OK(aclrtGetDeviceCount(&count));
    return (int)count;
}

bool message_has(const char *words)
{
    const char *message = aclGetRecentErrMsg();
    if (message && strstr(message, words))
        return true;
    print_error("\"%s\" is not in: %s\n", words, message ? message : "(no message)");
    return false;
}

static long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

int stress_rounds(void)
{
    return (int)setting("STRESS_ROUNDS", 1);
}

uint64_t random_below(uint64_t bound)
{
    static _Atomic unsigned short threads;
    static _Thread_local unsigned short seed[3];
    static _Thread_local bool is_seeded;
    if (!is_seeded)
        memcpy(seed,
               (unsigned short[]){1, 2 + threads++, (unsigned short)setting("STRESS_SEED", 3)},
               sizeof seed);
    is_seeded = true;
    return ((uint64_t)jrand48(seed) << 32 | (uint32_t)jrand48(seed)) % bound;
}

aclrtStream new_stream(void)
{
    aclrtStream stream;
    OK(aclrtCreateStream(&stream));
    return stream;
}

aclrtEvent new_event(void)
{
    aclrtEvent event;
    OK(aclrtCreateEvent(&event));
    return event;
}

void *new_memory(size_t bytes)
{
    void *data;
    OK(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    return data;
}

float *new_floats(int64_t count, float value)
{
    size_t bytes = (size_t)count * sizeof(float);
    float *host = malloc(bytes);
    for (int64_t i = 0; i < count; i++)
        host[i] = value;
    float *device = new_memory(bytes);
    OK(aclrtMemcpy(device, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    free(host);
    return device;
}

float read_float(const float *device)
{
    float value;
    OK(aclrtMemcpy(&value, sizeof value, device, sizeof value, ACL_MEMCPY_DEVICE_TO_HOST));
    return value;
}

aclTensor *new_vector(void *data, aclDataType dtype, int64_t count)
{
    return aclCreateTensor(&count, 1, dtype, NULL, 0, ACL_FORMAT_ND, &count, 1, data);
}

static int finish(int status, aclnnStatus (*launch)(void *, uint64_t, aclOpExecutor *, aclrtStream),
                  uint64_t size, aclOpExecutor *executor, aclrtStream stream)
{
    if (status != 0)
        return status;
    void *workspace = size ? new_memory(size) : NULL;
    status = launch(workspace, size, executor, stream);
    if (workspace)
        OK(aclrtFree(workspace));
    return status;
}

int launch_fill(float *data, int64_t count, float value, aclrtStream stream)
{
    uint64_t size = 0;
    aclOpExecutor *executor = NULL;
    aclTensor *tensor = new_vector(data, ACL_FLOAT, count);
    aclScalar *scalar = aclCreateScalar(&value, ACL_FLOAT);
    int status = aclnnInplaceFillScalarGetWorkspaceSize(tensor, scalar, &size, &executor);
    status = finish(status, aclnnInplaceFillScalar, size, executor, stream);
    OK(aclDestroyTensor(tensor) || aclDestroyScalar(scalar));
    return status;
}

int launch_frac(float *input, float *out, int64_t count, aclrtStream stream)
{
    uint64_t size = 0;
    aclOpExecutor *executor = NULL;
    aclTensor *from = new_vector(input, ACL_FLOAT, count);
    aclTensor *to = new_vector(out, ACL_FLOAT, count);
    int status = aclnnFracGetWorkspaceSize(from, to, &size, &executor);
    status = finish(status, aclnnFrac, size, executor, stream);
    OK(aclDestroyTensor(from) || aclDestroyTensor(to));
    return status;
}

int launch_put(float *target, int64_t size, int64_t *index, float *source, int64_t count,
               aclrtStream stream)
{
    uint64_t bytes = 0;
    aclOpExecutor *executor = NULL;
    aclTensor *self = new_vector(target, ACL_FLOAT, size);
    aclTensor *indices = new_vector(index, ACL_INT64, count);
    aclTensor *values = new_vector(source, ACL_FLOAT, count);
    int status = aclnnInplacePutGetWorkspaceSize(self, indices, values, true, &bytes, &executor);
    status = finish(status, aclnnInplacePut, bytes, executor, stream);
    OK(aclDestroyTensor(self) || aclDestroyTensor(indices) || aclDestroyTensor(values));
    return status;
}

int launch_bad_put(int64_t bad_index, aclrtStream stream)
{
    float *target = new_floats(4, 0);
    float *source = new_floats(1, 1);
    int64_t *index = new_memory(sizeof *index);
    OK(aclrtMemcpy(index, sizeof *index, &bad_index, sizeof *index, ACL_MEMCPY_HOST_TO_DEVICE));
    int status = launch_put(target, 4, index, source, 1, stream);
    OK(aclrtFree(target) || aclrtFree(source) || aclrtFree(index));
    return status;
}

static void do_nothing(void *data)
{
}

void hold(aclrtStream stream)
{
    OK(aclrtSubscribeReport((uint64_t)pthread_self(), stream));
    OK(aclrtLaunchCallback(do_nothing, NULL, ACL_CALLBACK_BLOCK, stream));
}

void let_go(aclrtStream stream)
{
    OK(aclrtProcessReport(-1));
    OK(aclrtUnSubscribeReport((uint64_t)pthread_self(), stream));
}

bool is_complete(aclrtStream stream)
{
    aclrtStreamStatus status;
    OK(aclrtStreamQuery(stream, &status));
    return status == ACL_STREAM_STATUS_COMPLETE;
}

void run_on_threads(int count, void *(*body)(void *), void *data)
{
    pthread_t threads[32];
    for (int i = 0; i < count; i++)
        OK(pthread_create(&threads[i], NULL, body, data));
    for (int i = 0; i < count; i++)
        OK(pthread_join(threads[i], NULL));
}

char *new_fenced_area(size_t bytes)
{
    enum { FENCE_BYTES = 64 << 10 };
    char *area =
        mmap(NULL, bytes + FENCE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(area == MAP_FAILED || mprotect(area + bytes, FENCE_BYTES, PROT_NONE) != 0);
    return area;
}

const char *next_instruction_set(void)
{
#if defined(__aarch64__)
    static const char *const sets[] = {"portable", "neon", NULL};
#else
    static const char *const sets[] = {"portable", "avx2", "avx512", NULL};
#endif
    static int next;
    while (sets[next]) {
        const char *set = sets[next++];
        setenv("FOOTHILL_ISA", set, 1);
        if (strncmp(set, "avx", 3) != 0 || (aclInit(NULL) == 0 && aclFinalize() == 0))
            return set;
        printf("This processor has no %s.\n", set);
    }
    return NULL;
}
