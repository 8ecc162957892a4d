/* Links on UCX: shared memory within a machine, and TCP between machines. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucp/api/ucp.h>

#include "base/error.h"
#include "hccl/hccl_types.h"
#include "hccl/module/rank_table.h"
#include "hccl/module/ucx_process.h"

enum { MESSAGES = 1 };

struct fh_link {
    struct fh_link_options options;
    ucp_context_h context;
    ucp_worker_h worker;
    struct peer {
        ucp_ep_h endpoint;
        bool is_lost;
    } peers[];
};

static int check(ucs_status_t status, const char *what)
{
    const char *detail = fh_take_ucx_message();
    return status == UCS_OK ? 0
                            : FH_FAIL(HCCL_E_NETWORK, "UCX cannot %s: %s%s%s", what,
                                      ucs_status_string(status), *detail ? "; " : "", detail);
}

static int open_context(struct fh_link *link)
{
    const struct fh_interface *interface = link->options.interface;
    const char *family = interface && strchr(interface->host, ':') ? "inet6" : "inet";
    const char *const settings[][2] = {
        /* System V memory, since a container's /dev/shm is small and a full one raises SIGBUS. */
        {"TLS", interface ? "sysv,cma,tcp" : "sysv,cma"},
        {"NET_DEVICES", interface ? interface->name : "all"},
        {"AF_PRIO", family},
        {"TCP_AF_PRIO", family},
        {"TCP_BRIDGE_ENABLE", "y"},
        /* A framework makes a dozen communicators, and the defaults take 4 MiB for each. */
        {"MM_FIFO_SIZE", "64"},
        {"MM_RX_BUFS_GROW", "96"},
        {"MM_ERROR_HANDLING", "y"}, /* or else shared memory would not be used at all */
        {"KEEPALIVE_INTERVAL", "1s"},
        {"MEMTYPE_CACHE", "n"},
        {"WARN_UNUSED_ENV_VARS", "n"},
    };
    ucp_config_t *config;
    FH_TRY(check(ucp_config_read(NULL, NULL, &config), "read its settings"));
    /* Each release of UCX lacks some. */
    for (size_t i = 0; i < FH_COUNT_OF(settings); i++)
        ucp_config_modify(config, settings[i][0], settings[i][1]);
    ucp_params_t wishes = {.field_mask =
                               UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS,
                           .features = UCP_FEATURE_TAG | UCP_FEATURE_AM,
                           .estimated_num_eps = (size_t)link->options.ranks};
    ucs_status_t status = ucp_init(&wishes, config, &link->context);
    ucp_config_release(config);
    return check(status, "start");
}

static ucs_status_t take_message(void *data, const void *header, size_t header_bytes, void *message,
                                 size_t bytes, const ucp_am_recv_param_t *info)
{
    (void)header, (void)header_bytes;
    const struct fh_link *link = data;
    if (!(info->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV))
        link->options.on_message(link->options.owner, message, bytes);
    return UCS_OK;
}

static int open_worker(struct fh_link *link)
{
    ucp_worker_params_t wishes = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                  .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    FH_TRY(check(ucp_worker_create(link->context, &wishes, &link->worker), "make a worker"));
    ucp_am_handler_param_t handler = {.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID |
                                                    UCP_AM_HANDLER_PARAM_FIELD_CB |
                                                    UCP_AM_HANDLER_PARAM_FIELD_ARG,
                                      .id = MESSAGES,
                                      .cb = take_message,
                                      .arg = link};
    return check(ucp_worker_set_am_recv_handler(link->worker, &handler), "take messages");
}

static int copy_address(const struct fh_link *link, uint32_t flags, char *to)
{
    ucp_worker_attr_t info = {.field_mask = UCP_WORKER_ATTR_FIELD_ADDRESS |
                                            UCP_WORKER_ATTR_FIELD_ADDRESS_FLAGS,
                              .address_flags = flags};
    FH_TRY(check(ucp_worker_query(link->worker, &info), "give its address"));
    bool fits = info.address_length <= FH_ADDRESS_BYTES;
    if (fits)
        memcpy(to, info.address, info.address_length);
    ucp_worker_release_address(link->worker, info.address);
    return check(fits ? UCS_OK : UCS_ERR_BUFFER_TOO_SMALL, "give its address");
}

static bool progress(struct fh_link *link)
{
    return ucp_worker_progress(link->worker) > 0;
}

static enum fh_request_state collect(struct fh_request *request)
{
    if (!UCS_PTR_IS_PTR(request))
        return request ? FH_UNDELIVERABLE : FH_DELIVERED;
    ucs_status_t status = ucp_request_check_status(request);
    if (status == UCS_INPROGRESS)
        return FH_UNDER_WAY;
    ucp_request_free(request);
    return status == UCS_OK ? FH_DELIVERED : FH_UNDELIVERABLE;
}

static void finish(struct fh_link *link, void *request, fh_deadline deadline)
{
    while (collect(request) == FH_UNDER_WAY) {
        if (fh_now() > deadline) {
            ucp_request_free(request);
            return;
        }
        if (!progress(link))
            nanosleep(&(struct timespec){0, 100 * FH_MICROSECOND}, NULL);
    }
}

static void flush(struct fh_link *link, fh_deadline deadline)
{
    for (struct peer *peer = link->peers; peer < link->peers + link->options.ranks; peer++)
        if (peer->endpoint && !peer->is_lost)
            finish(link, ucp_ep_flush_nbx(peer->endpoint, &(ucp_request_param_t){0}), deadline);
}

static void cut(struct fh_link *link)
{
    const ucp_request_param_t at_once = {.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS,
                                         .flags = UCP_EP_CLOSE_FLAG_FORCE};
    fh_deadline deadline = fh_now() + FH_SECOND;
    for (struct peer *peer = link->peers; peer < link->peers + link->options.ranks; peer++) {
        if (peer->endpoint)
            finish(link, ucp_ep_close_nbx(peer->endpoint, &at_once), deadline);
        *peer = (struct peer){NULL, true};
    }
}

static void close_link(struct fh_link *link)
{
    cut(link);
    if (link->worker)
        ucp_worker_destroy(link->worker);
    if (link->context)
        ucp_cleanup(link->context);
    free(link);
}

static int equip(struct fh_link *link, struct fh_link_addresses *addresses)
{
    const struct fh_interface *interface = link->options.interface;
    FH_TRY(open_context(link));
    /* UCX connects 127.0.0.1 to no other address, so the loopback keeps that one. */
    fh_choose_ucx_address(interface && !fh_is_loopback(interface->host) ? interface->host : NULL);
    int status = open_worker(link);
    fh_choose_ucx_address(NULL);
    FH_TRY(status);
    FH_TRY(copy_address(link, 0, addresses->near));
    return link->options.interface ? copy_address(link, UCP_WORKER_ADDRESS_FLAG_NET_ONLY,
                                                  addresses->far)
                                   : 0;
}

static int open_link(const struct fh_link_options *options, struct fh_link **opened,
                     struct fh_link_addresses *addresses)
{
    struct fh_link *link = calloc(1, sizeof *link + (size_t)options->ranks * sizeof *link->peers);
    if (!link)
        return fh_out_of_memory("a communicator");
    link->options = *options;
    int status = equip(link, addresses);
    if (status == 0)
        *opened = link;
    else
        close_link(link);
    return status;
}

static void lose(void *peer, ucp_ep_h endpoint, ucs_status_t status)
{
    (void)endpoint, (void)status;
    ((struct peer *)peer)->is_lost = true;
}

static int connect_to(struct fh_link *link, int rank, const void *address)
{
    struct peer *peer = &link->peers[rank];
    ucp_ep_params_t wishes = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS |
                                            UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                                            UCP_EP_PARAM_FIELD_ERR_HANDLER,
                              .address = address,
                              .err_mode = UCP_ERR_HANDLING_MODE_PEER,
                              .err_handler = {lose, peer}};
    char what[32];
    snprintf(what, sizeof what, "reach rank %d", rank);
    return check(ucp_ep_create(link->worker, &wishes, &peer->endpoint), what);
}

static bool is_lost(const struct fh_link *link, int rank)
{
    return link->peers[rank].is_lost;
}

static void free_message(void *request, ucs_status_t status, void *message)
{
    (void)status;
    free(message);
    ucp_request_free(request);
}

static void send_message(struct fh_link *link, int rank, const void *message, size_t bytes)
{
    struct peer *peer = &link->peers[rank];
    void *copy = peer->is_lost ? NULL : malloc(bytes);
    if (!copy) {
        peer->is_lost = true;
        return;
    }
    ucp_request_param_t wishes = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |
                                                  UCP_OP_ATTR_FIELD_USER_DATA |
                                                  UCP_OP_ATTR_FIELD_FLAGS,
                                  .flags = UCP_AM_SEND_FLAG_EAGER,
                                  .cb.send = free_message,
                                  .user_data = memcpy(copy, message, bytes)};
    void *request = ucp_am_send_nbx(peer->endpoint, MESSAGES, NULL, 0, copy, bytes, &wishes);
    peer->is_lost |= UCS_PTR_IS_ERR(request);
    if (!UCS_PTR_IS_PTR(request))
        free(copy);
} // NOLINT(clang-analyzer-unix.Malloc): otherwise free_message frees it

static struct fh_request *send_to(struct fh_link *link, int rank, uint64_t tag, const void *data,
                                  size_t bytes)
{
    const struct peer *peer = &link->peers[rank];
    return peer->is_lost
               ? UCS_STATUS_PTR(UCS_ERR_NOT_CONNECTED)
               : ucp_tag_send_nbx(peer->endpoint, data, bytes, tag, &(ucp_request_param_t){0});
}

static struct fh_request *receive(struct fh_link *link, uint64_t tag, void *data, size_t bytes)
{
    return ucp_tag_recv_nbx(link->worker, data, bytes, tag, UINT64_MAX, &(ucp_request_param_t){0});
}

static void cancel_receive(struct fh_link *link, struct fh_request *request)
{
    if (UCS_PTR_IS_PTR(request))
        ucp_request_cancel(link->worker, request);
}

FH_SHARED const struct fh_transport fh_ucx_transport = {
    .version = FH_TRANSPORT_VERSION,
    .open = open_link,
    .connect = connect_to,
    .progress = progress,
    .is_lost = is_lost,
    .flush = flush,
    .cut = cut,
    .close = close_link,
    .send_message = send_message,
    .send = send_to,
    .receive = receive,
    .cancel_receive = cancel_receive,
    .collect = collect,
    .read_rank_table = fh_read_rank_table,
};
