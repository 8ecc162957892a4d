/* Choosing the network interface on which a rank listens. */
#pragma once

#include <net/if.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <string.h>

struct fh_interface {
    char name[IF_NAMESIZE];
    char host[INET6_ADDRSTRLEN];
};

static inline bool fh_is_loopback(const char *host)
{
    return strncmp(host, "127.", strlen("127.")) == 0 || strcmp(host, "::1") == 0 ||
           strcmp(host, "localhost") == 0;
}

/* Whether the variables that launchers set say that the job has ranks on other machines. */
bool fh_job_spans_machines(void);

/* By HCCL_IF_IP, then HCCL_SOCKET_IFNAME. With neither it is the loopback, or for a job that
 * `spans_machines` the first in the vendor's order of preference. */
int fh_choose_interface(bool spans_machines, struct fh_interface *interface);

/* The one with this address. `source` says where the address is from. */
int fh_find_interface(const char *host, const char *source, struct fh_interface *interface);
