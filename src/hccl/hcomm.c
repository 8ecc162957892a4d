/* All of libhcomm.so. */
#include "hccl/api/send_recv.h"

HcclResult HcclGroupStart(void)
{
    return fh_start_group(__func__);
}

HcclResult HcclGroupEnd(void)
{
    return fh_end_group(__func__);
}
