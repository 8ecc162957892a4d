#include "json/files.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/integers.h"

/* A table of the most ranks takes about 1 MiB. Parsed, a file takes up to 40 times its size. */
enum { MOST_MIB = 4 };

static int parse(struct fh_json_file file, const char *text, size_t bytes, json_t **root)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t start = strncmp(text, byte_order_mark, 3) == 0 ? 3 : 0;
    if (start + strspn(text + start, " \t\r\n") == bytes)
        return 0;
    json_error_t error;
    *root = json_loadb(text + start, bytes - start, JSON_REJECT_DUPLICATES, &error);
    return *root ? 0
                 : FH_FAIL(file.invalid_code, "%s \"%s\" is not JSON in UTF-8: at line %d, %s",
                           file.role, file.path, error.line, error.text);
}

int fh_load_json(struct fh_json_file file, json_t **root)
{
    struct stat status;
    *root = NULL;
    const char *obstacle = stat(file.path, &status) != 0 ? strerror(errno)
                           : !S_ISREG(status.st_mode)    ? "it is not a regular file"
                                                         : NULL;
    FILE *stream = obstacle ? NULL : fopen(file.path, "re");
    if (!stream)
        return FH_FAIL(file.unreadable_code, "%s \"%s\" cannot be read: %s", file.role, file.path,
                       obstacle ? obstacle : strerror(errno));
    bool fits = status.st_size <= MOST_MIB * FH_MIB;
    char *text = fits ? calloc(1, (size_t)status.st_size + 1) : NULL;
    int result = text ? parse(file, text, fread(text, 1, (size_t)status.st_size, stream), root)
                 : fits
                     ? fh_out_of_memory("a JSON file")
                     : FH_FAIL(file.unreadable_code, "%s \"%s\" has %jd bytes; the limit is %d MiB",
                               file.role, file.path, (intmax_t)status.st_size, MOST_MIB);
    free(text);
    fclose(stream);
    return result;
}

/* The vendor's samples have the number in quotes. Negative if it is no device's number. */
static json_int_t device_number(const json_t *value)
{
    const char *text = json_string_value(value);
    if (!text)
        return json_is_integer(value) ? json_integer_value(value) : -1;
    char *end;
    long number = strtol(text, &end, 10);
    return end == text || *end ? -1 : number;
}

static int find_default_device(const char *path, const json_t *root, int *device)
{
    if (!json_is_object(root))
        return FH_FAIL(ACL_ERROR_PARSE_FILE,
                       "configPath \"%s\" must hold a JSON object, such as {}", path);
    const json_t *section = json_object_get(root, "defaultDevice");
    const json_t *value = json_object_get(section ? section : root, "default_device");
    if (!value && (!section || json_is_object(section)))
        return 0;
    json_int_t number = device_number(value);
    if (number < 0 || number > INT_MAX)
        return FH_FAIL(ACL_ERROR_PARSE_FILE,
                       "in configPath \"%s\", default_device must be a device's number, as in "
                       "{\"defaultDevice\": {\"default_device\": \"0\"}}",
                       path);
    *device = (int)number;
    return 0;
}

int fh_read_acl_config(const char *path, int *device)
{
    json_t *root;
    FH_TRY(fh_load_json(
        (struct fh_json_file){path, "configPath", ACL_ERROR_INVALID_FILE, ACL_ERROR_PARSE_FILE},
        &root));
    int status = root ? find_default_device(path, root, device) : 0;
    json_decref(root);
    return status;
}

char *fh_quote_as_json(const char *bytes)
{
    size_t left = strlen(bytes), room = left;
    char *text = calloc(1, room + 1), *end = text, *next = (char *)bytes;
    iconv_t converter = iconv_open("UTF-8//IGNORE", "UTF-8");
    if ((intptr_t)converter != -1) {
        if (text)
            iconv(converter, &next, &left, &end, &room);
        iconv_close(converter);
    }
    json_t *string = json_string(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    json_decref(string);
    free(text);
    return quoted;
}
