/* The library's end of kernels/cpu/sleef.h. */
#ifndef OVL_CODEGEN_CPU_SLEEF_H
#define OVL_CODEGEN_CPU_SLEEF_H

/* For a program's source. It is empty in a build without SLEEF. */
const char *ovl_sleef_text(void);

/* Fills the table of a loaded program, if it has one. */
void ovl_sleef_give(void *program);

#endif
