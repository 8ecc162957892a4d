/* The vendor's JSON list of servers and their devices. */
#include "hccl/module/rank_table.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "hccl/hccl_types.h"
#include "json/files.h"

#define REFUSE(format, ...)                                                                        \
    FH_FAIL(HCCL_E_PARA, "in the rank table \"%s\", " format, table->path, __VA_ARGS__)

struct table {
    const char *path;
    int ranks;
    struct seat {
        const json_t *server, *device;
    } seats[FH_MOST_RANKS];
};

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static int read_number(const struct table *table, const json_t *object, const char *key, int most,
                       int *number)
{
    const char *text = text_of(object, key);
    char *end;
    long value = strtol(text, &end, 10);
    if (!json_is_string(json_object_get(object, key)))
        return REFUSE("%s is missing or is no string; it must be a number in quotes", key);
    if (end == text || *end || value < 0 || value > most)
        return REFUSE("%s is \"%.40s\"; it must be a whole number from 0 to %d", key, text, most);
    *number = (int)value;
    return 0;
}

static int seat_devices(struct table *table, const json_t *server)
{
    const json_t *devices = json_object_get(server, "device");
    if (!*text_of(server, "server_id") || json_array_size(devices) == 0)
        return REFUSE("each of %s must have a server_id, and a list named device", "server_list");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        int rank, number;
        FH_TRY(read_number(table, device, "rank_id", FH_MOST_RANKS - 1, &rank));
        FH_TRY(read_number(table, device, "device_id", INT16_MAX, &number));
        if (table->seats[rank].device)
            return REFUSE("rank_id %d stands twice", rank);
        table->seats[rank] = (struct seat){server, device};
        table->ranks++;
    }
    return 0;
}

static int seat_ranks(struct table *table, const json_t *root)
{
    const json_t *servers = json_object_get(root, "server_list");
    int count = (int)json_array_size(servers);
    if (strcmp(text_of(root, "status"), "completed") != 0)
        return REFUSE("status is \"%.40s\"; it must be \"completed\"", text_of(root, "status"));
    if (json_object_get(root, "server_count"))
        FH_TRY(read_number(table, root, "server_count", FH_MOST_RANKS, &count));
    if (count == 0 || count != (int)json_array_size(servers))
        return REFUSE("server_list has %zu servers; it must have server_count, and at least one",
                      json_array_size(servers));
    for (int i = 0; i < count; i++)
        FH_TRY(seat_devices(table, json_array_get(servers, (size_t)i)));
    for (int rank = 0; rank < table->ranks; rank++)
        if (!table->seats[rank].device)
            return REFUSE("there are %d devices, but none has rank_id %d", table->ranks, rank);
    return 0;
}

static int find_host(const struct table *table, int rank, bool is_alone, char *host)
{
    const json_t *server = table->seats[rank].server;
    const char *text = is_alone                      ? "127.0.0.1"
                       : *text_of(server, "host_ip") ? text_of(server, "host_ip")
                                                     : text_of(server, "server_id");
    struct in6_addr address;
    if (inet_pton(AF_INET, text, &address) != 1 && inet_pton(AF_INET6, text, &address) != 1)
        return REFUSE("\"%.60s\" is no IP address; give the server of rank %d one as its host_ip",
                      text, rank);
    snprintf(host, INET6_ADDRSTRLEN, "%s", text);
    return 0;
}

static int read_entry(struct table *table, const json_t *root, int rank,
                      struct fh_table_entry *entry)
{
    FH_TRY(seat_ranks(table, root));
    if (rank >= table->ranks)
        return REFUSE("the ranks are 0 to %d, but rank is %d", table->ranks - 1, rank);
    *entry = (struct fh_table_entry){.ranks = table->ranks};
    for (const struct seat *seat = table->seats; seat < table->seats + table->ranks; seat++) {
        const char *server = text_of(seat->server, "server_id"),
                   *device = text_of(seat->device, "device_id");
        entry->digest = fh_digest(fh_digest(entry->digest, server, strlen(server) + 1), device,
                                  strlen(device) + 1);
    }
    bool is_alone = json_array_size(json_object_get(root, "server_list")) == 1;
    FH_TRY(find_host(table, 0, is_alone, entry->root_host));
    FH_TRY(find_host(table, rank, is_alone, entry->own_host));
    if (json_object_get(table->seats[0].device, "host_port"))
        FH_TRY(
            read_number(table, table->seats[0].device, "host_port", UINT16_MAX, &entry->root_port));
    return read_number(table, table->seats[rank].device, "device_id", INT16_MAX, &entry->device);
}

int fh_read_rank_table(const char *path, int rank, struct fh_table_entry *entry)
{
    json_t *root;
    FH_TRY(fh_load_json(
        (struct fh_json_file){path, "the rank table", HCCL_E_OPEN_FILE_FAILURE, HCCL_E_PARA},
        &root));
    int status = read_entry(&(struct table){.path = path}, root, rank, entry);
    json_decref(root);
    return status;
}
