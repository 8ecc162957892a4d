#include "hccl/rendezvous/interface.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/settings.h"
#include "base/text.h"
#include "hccl/hccl_types.h"

/* NULL for an interface that is down, or whose address no other machine could use. */
static const void *address_of(const struct ifaddrs *each)
{
    const struct sockaddr *address = each->ifa_addr;
    if (!address || !(each->ifa_flags & IFF_UP))
        return NULL;
    if (address->sa_family == AF_INET)
        return &((const struct sockaddr_in *)address)->sin_addr;
    const struct in6_addr *six = &((const struct sockaddr_in6 *)address)->sin6_addr;
    return address->sa_family == AF_INET6 && !IN6_IS_ADDR_LINKLOCAL(six) ? six : NULL;
}

static struct fh_interface describe(const struct ifaddrs *each)
{
    struct fh_interface interface;
    snprintf(interface.name, sizeof interface.name, "%s", each->ifa_name);
    inet_ntop(each->ifa_addr->sa_family, address_of(each), interface.host, sizeof interface.host);
    return interface;
}

/* Ranks an interface: the lower the better, and negative for one that will not do. */
typedef int (*ranking)(const struct ifaddrs *each, const char *wish);

static bool is_better(const struct ifaddrs *each, const struct ifaddrs *best, ranking rank_of,
                      const char *wish)
{
    int order = rank_of(each, wish) - rank_of(best, wish);
    if (order == 0)
        order = each->ifa_addr->sa_family - best->ifa_addr->sa_family;
    return order < 0 || (order == 0 && strcmp(each->ifa_name, best->ifa_name) < 0);
}

static int choose(ranking rank_of, const char *wish, const char *source,
                  struct fh_interface *chosen)
{
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0)
        return FH_FAIL(HCCL_E_SYSCALL, "the network interfaces cannot be listed: %s",
                       strerror(errno));
    const struct ifaddrs *best = NULL;
    struct fh_text usable = {""};
    for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
        if (!address_of(each))
            continue;
        fh_append(&usable, "%s%s (%s)", usable.chars[0] ? ", " : "", each->ifa_name,
                  describe(each).host);
        if (rank_of(each, wish) >= 0 && (!best || is_better(each, best, rank_of, wish)))
            best = each;
    }
    if (best)
        *chosen = describe(best);
    freeifaddrs(all);
    return best ? 0
                : FH_FAIL(HCCL_E_PARA,
                          "%s is \"%.80s\", which fits none of this machine's interfaces: %s",
                          source, wish, usable.chars);
}

static int by_address(const struct ifaddrs *each, const char *host)
{
    unsigned char wanted[sizeof(struct in6_addr)];
    int family = each->ifa_addr->sa_family;
    /* Every address that starts with 127 is the loopback's. */
    size_t bytes = family == AF_INET6                                  ? sizeof wanted
                   : *(const char *)address_of(each) == IN_LOOPBACKNET ? 1
                                                                       : 4;
    return inet_pton(family, host, wanted) == 1 && memcmp(wanted, address_of(each), bytes) == 0
               ? 0
               : -1;
}

static int by_kind(const struct ifaddrs *each)
{
    return each->ifa_flags & IFF_LOOPBACK
               ? 2
               : strncmp(each->ifa_name, "docker", strlen("docker")) == 0;
}

static int by_name(const struct ifaddrs *each, const char *list)
{
    bool excludes = *list == '^' || !*list;
    list += *list == '^';
    bool is_exact = *list == '=';
    list += is_exact;
    for (int place = 0; *(list += strspn(list, ", ")); place++) {
        size_t length = strcspn(list, ", ");
        if (strncmp(each->ifa_name, list, length) == 0 && !(is_exact && each->ifa_name[length]))
            return excludes ? -1 : place;
        list += length;
    }
    return excludes ? by_kind(each) : -1;
}

int fh_find_interface(const char *host, const char *source, struct fh_interface *interface)
{
    FH_TRY(choose(by_address, host, source, interface));
    if (!strchr(host, ':'))
        snprintf(interface->host, sizeof interface->host, "%s", host);
    return 0;
}

static struct fh_text text_of(const char *variable)
{
    struct fh_setting setting = fh_setting_text(variable);
    struct fh_text text = {""};
    fh_append(&text, "%.*s", setting.length, setting.chars);
    return text;
}

bool fh_job_spans_machines(void)
{
    /* The ranks of the job and of this machine, from torchrun, Open MPI and MPICH. */
    static const char *const counts[][2] = {{"WORLD_SIZE", "LOCAL_WORLD_SIZE"},
                                            {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"},
                                            {"PMI_SIZE", "MPI_LOCALNRANKS"}};
    for (size_t i = 0; i < FH_COUNT_OF(counts); i++) {
        struct fh_text all = text_of(counts[i][0]), local = text_of(counts[i][1]);
        if (all.chars[0] && local.chars[0])
            return strcmp(all.chars, local.chars) != 0;
    }
    struct fh_text nodes = text_of("SLURM_NNODES"), master = text_of("MASTER_ADDR");
    return nodes.chars[0] ? strcmp(nodes.chars, "1") != 0
                          : master.chars[0] && !fh_is_loopback(master.chars);
}

int fh_choose_interface(bool spans_machines, struct fh_interface *interface)
{
    struct fh_text host = text_of("HCCL_IF_IP"), names = text_of("HCCL_SOCKET_IFNAME");
    if (host.chars[0])
        return fh_find_interface(host.chars, "HCCL_IF_IP", interface);
    if (!names.chars[0] && !spans_machines)
        return fh_find_interface("127.0.0.1", "the loopback's address", interface);
    return choose(by_name, names.chars, "HCCL_SOCKET_IFNAME", interface);
}
