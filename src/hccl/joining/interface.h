/* Choosing the network interface on which a rank listens. */
#pragma once

#include <net/if.h>
#include <netinet/in.h>

struct fh_interface {
    char name[IF_NAMESIZE];
    char host[INET6_ADDRSTRLEN];
};

/* By HCCL_IF_IP, then HCCL_SOCKET_IFNAME, then the vendor's order of preference. */
int fh_choose_interface(struct fh_interface *interface);

/* The one with this address. `source` says where the address is from. */
int fh_find_interface(const char *host, const char *source, struct fh_interface *interface);
