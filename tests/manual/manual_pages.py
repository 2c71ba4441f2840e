"""The manual's links, options and variables, and the man pages, against the code."""

import functools
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from app_support import launch
from manual_support import APPS, DOCS, PAGES, PROGRAMS, SOURCE, fenced, read, section, unfenced

NAME = r"\b(?:ovl|OVL)_\w*[A-Za-z0-9]\b"
OPTION = r"(?<![\w-])--?[a-z][a-z-]*"


def generated(name):
    """A release's tarball brings it."""
    return Path(name) if Path(name).exists() else SOURCE / name


def prose(page):
    return re.sub(r"^    .*", "", unfenced(page), flags=re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the project."""
    text = re.sub(r"`[^`]*`", "", prose(page))
    for path, anchor in re.findall(r'(?:\]\(|src=")([^)"#:]*)#?([^)":]*)[)"]', text):
        yield (page.parent / path).resolve() if path else page, anchor


class Links(unittest.TestCase):
    def test_every_link_has_its_file_and_heading(self):
        for page in PAGES:
            for path, anchor in links(page):
                with self.subTest(page=page.name, link=f"{path.name}#{anchor}"):
                    self.assertTrue(path.exists())
                    self.assertTrue(not anchor or anchor in anchors(path))

    def test_the_readme_leads_to_every_page(self):
        reached = {path for path, _ in links(SOURCE / "README.md")}
        self.assertEqual(set(DOCS.glob("*.md")) - reached, set())

    def test_every_figure_is_shown(self):
        reached = {path for page in PAGES for path, _ in links(page)}
        self.assertEqual(set(DOCS.glob("figures/*")) - reached, set())


class Code(unittest.TestCase):
    def test_every_name_of_the_library_exists(self):
        headers = read(SOURCE / "lib/overlap.h") + read(SOURCE / "lib/overlap_io.h")
        module = generated("lib/fortran/overlap.f90")
        for page in PAGES:
            with self.subTest(page=page.name):
                if page.stem == "fortran" and not module.exists():
                    self.skipTest("this needs the Fortran module")
                known = re.findall(NAME, headers + (read(module) if page.stem == "fortran" else ""))
                self.assertEqual(set(re.findall(NAME, read(page))) - set(known), set())

    def test_every_block_of_c_is_run(self):
        names = [name for page in PAGES for name, _ in fenced(page, "c")]
        [(whole_program, _), *_] = fenced(DOCS / "library.md", "c")
        self.assertEqual(whole_program, "")  # tests/apps/examples/examples.py runs it
        names.remove("")
        included = re.findall(r'(\w+)\.inc"', read(SOURCE / "tests/manual/fragments.c"))
        self.assertEqual(sorted(names), sorted(included))


@functools.cache
def help_of(program):
    commands = [["run"], ["jobs"], ["predict"], ["report"]] if program == "scale" else []
    runs = [launch(None, *words, "--help", app=f"overlap-{program}") for words in ([], *commands)]
    for done in runs:
        done.check_returncode()
    return "".join(done.stdout for done in runs)


def options_of(program):
    lines = re.findall(r"^  ((?:-\w, )?-\S+)", help_of(program), re.MULTILINE)
    return set(re.findall(OPTION, " ".join(lines)))


def manual_of(program):
    """Its sections, without their commands."""
    text = section(f"overlap-{program}") + (section("Common options") if program in APPS else "")
    return re.sub(r"^    .*", "", text, flags=re.MULTILINE)


def tabled_options(program):
    tables = re.findall(r"^\| Option \|.*\n.*\n((?:\|.*\n)+)", manual_of(program), re.MULTILINE)
    first_cells = re.findall(r"^\| (.*?) \|", "".join(tables), re.MULTILINE)
    return [option for option in re.findall(OPTION, " ".join(first_cells)) if option != "-h"]


def man_page(program):
    page = generated(f"packaging/man/overlap-{program}.1")
    if not page.exists() and not shutil.which("lowdown"):
        raise unittest.SkipTest("this needs lowdown")
    return page


def man_text(program):
    return re.sub(r"\\f(\(..|.)", "", read(man_page(program))).replace("\\-", "-")


class Options(unittest.TestCase):
    def assert_names_all(self, program, text):
        self.assertLessEqual({"--help", "--version"}, options_of(program))
        self.assertEqual(options_of(program) - set(re.findall(OPTION, text)), set(), program)

    def test_each_option_of_a_help_is_in_the_manual(self):
        for program in PROGRAMS:
            self.assert_names_all(program, manual_of(program))

    def test_each_option_of_a_help_is_in_the_man_page(self):
        for program in PROGRAMS:
            self.assert_names_all(program, man_text(program))

    def test_the_help_has_each_option_of_a_table_unless_the_manual_says_it_is_refused(self):
        for program in PROGRAMS:
            tabled = set(tabled_options(program))
            refusals = re.findall(r"It refuses (`-.*?)\.", manual_of(program))
            refused = set(re.findall(OPTION, " ".join(refusals)))
            self.assertTrue(tabled, program)
            self.assertEqual(tabled - options_of(program), refused, program)

    def test_no_option_has_two_rows(self):
        for program in PROGRAMS:
            self.assertCountEqual(tabled_options(program), set(tabled_options(program)), program)

    def test_the_manual_has_each_apps_default_size_and_steps(self):
        for app in APPS:
            [(size, steps)] = re.findall(
                r"default with `--size (\w+) --steps (\d+)`", manual_of(app)
            )
            self.assertRegex(help_of(app), rf"  --size NXxNY\S* .*\({size}\)\n")
            self.assertRegex(help_of(app), rf"  --steps N .*\({steps}\)\n")


class ManPages(unittest.TestCase):
    def assert_clean_under(self, tool, *options):
        if not shutil.which(tool):
            self.skipTest(f"this needs {tool}")
        for program in PROGRAMS:
            command = [tool, *options, man_page(program)]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            # lowdown does not wrap its output.
            faults = re.sub(r".*STYLE: input text line longer.*\n", "", done.stdout + done.stderr)
            self.assertEqual(faults, "")
            self.assertTrue(done.returncode == 0 or done.stdout, program)

    def test_mandoc_finds_no_fault(self):
        self.assert_clean_under("mandoc", "-Tlint")

    def test_groff_finds_no_fault(self):
        self.assert_clean_under("groff", "-k", "-t", "-man", "-ww", "-z", "-Tutf8")

    def test_every_program_has_one(self):
        built = {path.name for path in Path("apps").glob("overlap-*") if not path.suffix}
        self.assertEqual(built, {f"overlap-{program}" for program in PROGRAMS})

    def test_no_markdown_is_left(self):
        for program in PROGRAMS:
            self.assertNotRegex(read(man_page(program)), r"(?m)`|\.md[#)]|\*\*|^\||^##|<!--")

    def test_each_has_a_name_a_synopsis_a_description_and_options(self):
        for program in PROGRAMS:
            self.assertRegex(
                man_text(program),
                rf"(?s)\.SH NAME\noverlap-{program} - \w.*"
                rf"\.SH SYNOPSIS\n\.EX\n[^.]*overlap-{program} "
                r".*\.SH DESCRIPTION\n\w.*\.SH (COMMON )?OPTIONS\n",
            )


def variables_in_the_code():
    """Many are read through tables, so any text in capitals with a _ counts as one."""
    code = "".join(
        read(path)
        for folder in ("lib", "apps")
        for path in (SOURCE / folder).rglob("*")
        if path.suffix.lower() in (".c", ".h", ".cu", ".py", ".f90", ".in")
    )
    code = re.sub(r'PREFIX "\w+=?"|"OVL_\w+"|"(DIMENSION|REFERENCE)_\w+"', "", code)  # HDF5's
    code = re.sub(r'mpi_value\("\w+"|such as "\w+"', "", code)  # MPI's constants
    names = re.findall(r'"([A-Z][A-Z0-9]*_\w*[A-Z])=?"', code)
    names += re.findall(r'(?:getenv\(|setting_text\(|environ\.get\(|environ\[)"(\w+)"', code)
    return {*names, *re.findall(r'\{"([A-Z]+)", "/', code)}  # the last are places of the cache


class Variables(unittest.TestCase):
    def setUp(self):
        rows = re.findall(r"^\| (`.*?) \|", read(DOCS / "environment.md"), re.MULTILINE)
        self.listed = re.findall(r"`(\w+)`", " ".join(rows))
        self.ours = {name for name in self.listed if name.startswith("OVERLAP_")}
        self.ours.add("OVERLAP_REQUIRE_GPU")  # the tests'

    def test_the_list_has_once_each_that_the_code_reads(self):
        self.assertEqual(sorted(self.listed), sorted(variables_in_the_code()))

    def test_overlap_info_knows_the_same(self):
        known = re.findall(r'\{PREFIX "(\w+)"', read(SOURCE / "apps/info/variables.c"))
        self.assertEqual({f"OVERLAP_{name}" for name in known}, self.ours)

    def test_no_page_names_another(self):
        for page in PAGES:
            named = set(re.findall(r"\bOVERLAP_[A-Z_]+", read(page)))
            self.assertEqual(named - self.ours, set(), page.name)
