"""The check of the interface lets a header grow, and refuses every other change."""

import re

import abi
from programs import FolderTest, need

HEADER = """
#include <mpi.h>
#define OVL_API
enum { LO = 1, HI = 2, BOTH = 3, LOW = 1 };
typedef enum { RED, GREEN } colour;
typedef struct { long lo; char flag; } box;
typedef struct {
    unsigned long size;
    MPI_Comm comm;
    char on;
    int a, b;
    int (*call)(const box *box);
} config;
OVL_API int create(const config *config, long count);
OVL_API void destroy(void);
"""

GROWTH = {
    "a function": ("(void);", "(void);\nOVL_API colour more(box box);"),
    "an enumerator": ("GREEN", "GREEN, BLUE"),
    "a constant": ("LOW = 1", "LOW = 1, HIGH = 2"),
    "a member": ("} config", "double more; } config"),
}

BREAKS = {
    "a function removed": ("OVL_API void destroy(void);", ""),
    "a parameter retyped": ("long count", "int count"),
    "a parameter added": ("long count", "long count, int more"),
    "a result retyped": ("int create", "long create"),
    "members swapped": ("a, b", "b, a"),
    "a member retyped": ("int a, b", "float a; int b"),
    "a member renamed": ("a, b", "a, c"),
    "a member removed": ("a, b", "a"),
    "a member inserted in padding": ("char on;", "char on, off;"),
    "a communicator made a pointer": ("MPI_Comm", "void *"),
    "a callback retyped": ("(const box *box)", "(const box *box, int more)"),
    "a struct with no size grown": ("char flag;", "char flag; long more;"),
    "a struct with no size grown in its padding": ("char flag;", "char flag, more;"),
    "an enumerator inserted": ("RED,", "RED, ORANGE,"),
    "an enumerator renamed": ("RED", "PINK"),
    "a constant given another's value": ("LOW = 1", "LOW = 2"),
    "a constant removed": (", LOW = 1", ""),
}


need(abi.has_tools(), "abigail-tools")


class Changes(FolderTest):
    def setUp(self):
        super().setUp()
        self.header, self.record = self.folder / "sample.h", self.folder / "sample.abi"
        assert self.status(abi.write_record, HEADER) == 0

    def status(self, action, text):
        self.header.write_text(text)
        return action(self.header, self.record, self.folder)

    def grown(self):
        text = HEADER
        for old, new in GROWTH.values():
            assert old in text
            text = text.replace(old, new)
        return text

    def test_additions_pass(self):
        assert self.status(abi.check, self.grown()) == 0

    def test_additions_hide_no_break(self):
        for name, (old, new) in BREAKS.items():
            with self.subTest(name):
                assert self.status(abi.check, self.grown().replace(old, new)) == 1

    def test_a_record_of_another_architecture_is_neither_compared_nor_replaced(self):
        foreign = re.sub("architecture='", "architecture='not-", self.record.read_text())
        self.record.write_text(foreign)
        assert self.status(abi.check, HEADER) == abi.SKIPPED
        assert self.status(abi.write_record, HEADER) == abi.SKIPPED
        assert self.record.read_text() == foreign
