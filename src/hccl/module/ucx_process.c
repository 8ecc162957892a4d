#include "hccl/module/ucx_process.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucs/debug/log_def.h>
#include <ucs/sys/sock.h>

#include "base/compiler.h"
#include "base/text.h"

static _Thread_local struct fh_text message, taken;
static _Thread_local const char *chosen_host;

/* UCX would print on stdout, among the program's results. */
static ucs_log_func_rc_t keep_message(const char *file, unsigned line, const char *function,
                                      ucs_log_level_t level,
                                      const ucs_log_component_config_t *component,
                                      const char *format, va_list arguments)
{
    (void)file, (void)line, (void)function, (void)component;
    if (getenv("UCX_LOG_FILE"))
        return UCS_LOG_FUNC_RC_CONTINUE;
    struct fh_text text;
    vsnprintf(text.chars, sizeof text.chars, format, arguments);
    if (level <= UCS_LOG_LEVEL_WARN && !message.chars[0])
        message = text;
    if (level == UCS_LOG_LEVEL_FATAL || getenv("UCX_LOG_LEVEL"))
        fprintf(stderr, "UCX: %s\n", text.chars);
    return UCS_LOG_FUNC_RC_STOP;
}

const char *fh_take_ucx_message(void)
{
    taken = message;
    message.chars[0] = '\0';
    return taken.chars;
}

static __attribute__((constructor)) void take_over_the_log(void)
{
    ucs_log_push_handler(keep_message);
}

void fh_choose_ucx_address(const char *host)
{
    chosen_host = host;
}

/* UCX can be told an interface, but not which of its addresses to use. Its TCP transport asks this
 * function of libucs, and finds this definition first, since this module is what loads it. */
FH_SHARED ucs_status_t ucs_netif_get_addr(const char *if_name, sa_family_t af,
                                          struct sockaddr *saddr, struct sockaddr *netmask)
{
    __typeof__(&ucs_netif_get_addr) original = dlsym(RTLD_NEXT, __func__);
    ucs_status_t status = original(if_name, af, saddr, netmask);
    if (status == UCS_OK && saddr && chosen_host)
        inet_pton(saddr->sa_family, chosen_host,
                  saddr->sa_family == AF_INET ? (void *)&((struct sockaddr_in *)saddr)->sin_addr
                                              : &((struct sockaddr_in6 *)saddr)->sin6_addr);
    return status;
}
