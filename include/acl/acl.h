/* The whole AscendCL runtime API. */
#ifndef FOOTHILL_ACL_H
#define FOOTHILL_ACL_H

/* Programs written for Ascend use printf and its kin without including these. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl_base.h"
#include "acl_mdl.h"
#include "acl_op.h"
#include "acl_rt.h"

#endif
