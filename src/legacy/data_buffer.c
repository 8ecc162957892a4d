#include "legacy/handles.h"

struct fh_pool fh_data_buffers =
    FH_POOL(FH_KIND_DATA_BUFFER, "aclDataBuffer", struct fh_data_buffer, NULL);

static struct fh_data_buffer *enter(const char *call, const aclDataBuffer *handle)
{
    return fh_enter_with(call, &fh_data_buffers, handle, "dataBuffer");
}

aclDataBuffer *aclCreateDataBuffer(void *data, size_t size)
{
    struct fh_data_buffer *buffer = fh_enter(__func__) ? NULL : fh_pool_create(&fh_data_buffers);
    if (!buffer)
        return NULL;
    *buffer = (struct fh_data_buffer){data, size};
    return fh_publish(buffer);
}

aclError aclDestroyDataBuffer(const aclDataBuffer *dataBuffer)
{
    return fh_destroy_handle(__func__, &fh_data_buffers, dataBuffer, "dataBuffer");
}

aclError aclUpdateDataBuffer(aclDataBuffer *dataBuffer, void *data, size_t size)
{
    struct fh_data_buffer *buffer = enter(__func__, dataBuffer);
    if (!buffer)
        return ACL_ERROR_INVALID_PARAM;
    *buffer = (struct fh_data_buffer){data, size};
    return 0;
}

void *aclGetDataBufferAddr(const aclDataBuffer *dataBuffer)
{
    const struct fh_data_buffer *buffer = enter(__func__, dataBuffer);
    return buffer ? buffer->data : NULL;
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer *dataBuffer)
{
    const struct fh_data_buffer *buffer = enter(__func__, dataBuffer);
    return buffer ? buffer->bytes : 0;
}
