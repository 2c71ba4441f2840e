"""The manual's links, options and variables, and the man pages, against the code."""

import functools
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from app_support import launch, main
from manual_support import APPS, DOCS, PAGES, SOURCE, TOPICS, fenced, read, unfenced

NAME = r"\b(?:ovl|OVL)_\w*[A-Za-z0-9]\b"
OPTION = r"(?<![\w-])--?[a-z][a-z-]*"


def prose(page):
    return re.sub(r"^    .*", "", unfenced(page), flags=re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the project."""
    for path, anchor in re.findall(r'(?:\]\(|src=")([^)"#:]*)#?([^)":]*)[)"]', prose(page)):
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
        public = ("overlap.h", "overlap_io.h", "fortran/overlap.f90")
        known = set(re.findall(NAME, "".join(read(SOURCE / "lib" / name) for name in public)))
        for page in PAGES:
            self.assertEqual(set(re.findall(NAME, read(page))) - known, set(), page.name)

    def test_every_block_of_c_is_run(self):
        names = [name for page in PAGES for name, _ in fenced(page, "c")]
        self.assertEqual(
            fenced(DOCS / "library.md", "c")[0][0], ""
        )  # tests/apps/examples/examples.py runs it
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


def option_rows(topic):
    """The cells of each row in a page's tables of options."""
    page = read(DOCS / f"{topic}.md").replace("\\|", "/")
    tables = re.findall(r"^\| Option \|.*\n.*\n((?:\|.*\n)+)", page, re.MULTILINE)
    return [[c.strip() for c in row.split("|")[1:-1]] for row in "".join(tables).splitlines()]


def man_page(program):
    """A release's tarball brings it."""
    name = f"packaging/man/overlap-{program}.1"
    return Path(name) if Path(name).exists() else SOURCE / name


class Options(unittest.TestCase):
    def assert_names_all(self, program, text):
        self.assertLessEqual({"--help", "--version"}, options_of(program))
        self.assertEqual(options_of(program) - set(re.findall(OPTION, text)), set(), program)

    def test_each_option_of_a_help_is_in_the_programs_pages(self):
        for program, topics in TOPICS.items():
            self.assert_names_all(program, "".join(prose(DOCS / f"{t}.md") for t in topics))

    def test_each_option_of_a_help_is_in_the_man_page(self):
        for program in TOPICS:
            text = re.sub(r"\\f.", "", read(man_page(program))).replace("\\-", "-")
            self.assert_names_all(program, text)

    def test_a_table_offers_only_options_that_the_help_has(self):
        for program, topics in TOPICS.items():
            offered = {}
            for row in (row for topic in topics for row in option_rows(topic)):
                for option in re.findall(OPTION, row[0]):
                    offered.setdefault(option, not row[-1].startswith("Refused"))
            offered.pop("-h", None)
            known = options_of(program)
            self.assertTrue(offered, program)
            self.assertEqual(offered, {option: option in known for option in offered}, program)

    def test_an_apps_page_has_its_default_size_and_steps(self):
        for app in APPS:
            defaults = {row[0].strip("`"): row[1].strip("`") for row in option_rows(app)}
            for option in ("--size NXxNY", "--steps N"):
                self.assertRegex(help_of(app), rf"  {option} .*\({defaults[option]}\)\n")


class ManPages(unittest.TestCase):
    def assert_clean_under(self, tool, *options):
        if not shutil.which(tool):
            self.skipTest(f"this needs {tool}")
        for program in TOPICS:
            command = [tool, *options, man_page(program)]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""))

    def test_mandoc_finds_no_fault(self):
        self.assert_clean_under("mandoc", "-Tlint")

    def test_groff_finds_no_fault(self):
        self.assert_clean_under("groff", "-man", "-ww", "-z", "-Tutf8")

    def test_every_program_has_one(self):
        built = {path.name for path in Path("apps").glob("overlap-*") if not path.suffix}
        self.assertEqual(built, {f"overlap-{program}" for program in TOPICS})

    def test_no_markdown_is_left(self):
        for program in TOPICS:
            self.assertNotRegex(read(man_page(program)), r"(?m)`|\.md[#)]|\*\*|^\||^##|<!--")

    def test_an_apps_own_option_replaces_the_common_one(self):
        text = read(man_page("life"))
        self.assertEqual(text.count(".TP\n\\fB\\-\\-type"), 1)
        self.assertIn(".TP\n\\fB\\-\\-type u8", text)


def variables_in_the_code():
    """Many are read through tables, so any text in capitals with a _ counts as one."""
    code = "".join(
        read(path)
        for folder in ("lib", "apps", "bench")
        for path in (SOURCE / folder).rglob("*")
        if path.suffix.lower() in (".c", ".h", ".cu", ".py", ".f90", ".in")
    )
    code = re.sub(r'PREFIX "\w+=?"|"OVL_\w+"|"(DIMENSION|REFERENCE)_\w+"', "", code)  # HDF5's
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


if __name__ == "__main__":
    main()
