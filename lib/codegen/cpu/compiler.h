/* Compiles a rule's source to a shared object with the system's C compiler. */
#ifndef OVL_CODEGEN_CPU_COMPILER_H
#define OVL_CODEGEN_CPU_COMPILER_H

#include "codegen/codegen.h"

ovl_status ovl_cc_target(const ovl_device *device, char target[OVL_TARGET_BYTES]);
ovl_status ovl_cc_compile(const ovl_device *device, const ovl_rule *rule, double timeout,
                          ovl_program *program);

#endif
