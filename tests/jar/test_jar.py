"""bitsift.jar in a real JVM: its JUnit classes, and what needs a process or another front end."""

import json
import os
import re
import subprocess
import zipfile
from hashlib import sha1
from pathlib import Path
from xml.etree import ElementTree

import bitsift
import pytest
from jvm import java
from support import BUILD, ROOT, lines, output, read, write

HERE = Path(__file__).parent
LIBRARIES = ":".join(
    f"/usr/share/java/{name}.jar"
    for name in ("guava", "error_prone_annotations", "jsr305", "junit4", "hamcrest")
)
PAGES = [
    page
    for page in sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")])
    if "```java" in page.read_text()
]


@pytest.fixture(scope="module")
def tests(tmp_path_factory):
    """What the tests add to the class path."""
    classes = tmp_path_factory.mktemp("classes")
    options = ["-Xlint:all,-path", "-Werror", "-cp", f"{BUILD}/bitsift.jar:{LIBRARIES}"]
    subprocess.run(["javac", *options, "-d", classes, *HERE.rglob("*.java")], check=True)
    return f":{classes}:{LIBRARIES}"


def run_snippet(code, class_path=""):
    imports = re.findall(r"^import .*\n", code, re.MULTILINE)
    body = re.sub(r"^import .*\n", "", code, flags=re.MULTILINE)
    main = f"class Main {{ public static void main(String[] all) throws Exception {{\n{body}\n}} }}"
    write("Main.java", ("".join(imports) + main).encode())
    return java("Main.java", class_path=class_path).stdout


@pytest.mark.parametrize("name", sorted(path.stem for path in HERE.glob("bitsift/*Test.java")))
def test_junit(tests, name):
    result = java("org.junit.runner.JUnitCore", f"bitsift.{name}", class_path=tests)
    assert re.search(rb"^OK \([1-9]", result.stdout, re.MULTILINE)


@pytest.mark.parametrize("kind", ["filters", "guards", "bitmaps"])
def test_forgotten_sets_are_freed_though_the_heap_is_nearly_empty(tests, kind):
    """Otherwise they would take over 8 GB."""
    status = java("-Xmx256m", "Forgetful", kind, class_path=tests).stdout
    taken = int(re.search(rb"VmData:\s*(\d+)", status)[1])
    assert taken < 3_000_000


@pytest.mark.parametrize(
    ("end", "words"), [("writer", b"never closed"), ("exit", b"unless a shutdown hook")]
)
def test_a_forgotten_writer_tells_of_its_loss_and_lets_go(tests, end, words):
    errors = java("Forgetful", end, class_path=tests).stderr
    assert errors.count(b'"seen.bsf" has changes that were not committed') == 1 and words in errors
    assert output("check seen.bsf -k lost", status=1) == b""


def test_the_example_shares_its_state_with_the_tool_and_python():
    keys = ["", "plain", "nul\0", "\u00e9\u4e2d", "\U0001f600 \U0010ffff", "7"]
    example = [ROOT / "examples/Dedup.java", "seen.bsf"]
    assert java(*example, data=lines(keys * 2)).stdout == lines(keys)
    assert output("dedup --raw -s seen.bsf", lines([*keys, "\U0001f601"])) == lines(["\U0001f601"])
    with bitsift.BloomFilter.open("seen.bsf", "w") as seen:
        assert all(key in seen for key in [*keys, 7]) and seen.add("\U0001f602")
    more = lines([*keys, "\U0001f601", "\U0001f602", "new"])
    assert java(*example, data=more).stdout == b"new\n"


def test_half_of_a_surrogate_pair_is_the_key_that_it_is_in_json():
    run_snippet(r"""import bitsift.*;
        var filter = BloomFilter.create(9);
        filter.put("a\ud83d");
        filter.save(java.nio.file.Path.of("s.bsf"));""")
    records = [json.dumps({"k": key}) for key in ["a\ud83d", "a?", "a\ufffd", "a\ud83e"]]
    assert output("check -f k s.bsf", lines(records)) == lines(records[:1])


def test_what_each_release_stored_opens_and_needs_no_commit():
    files = [*(ROOT / "tests/release").glob("*/files/*.bsf")]
    assert len(files) > 10
    for number, file in enumerate(files):
        write(f"{number}.bsf", file.read_bytes())
    write("objects", (ROOT / "tests/golden/java-objects.ser").read_bytes())
    printed = run_snippet(f"""import bitsift.*;\nimport java.io.*;
        for (int i = 0; i < {len(files)}; i++) {{
            var file = java.nio.file.Path.of(i + ".bsf");
            try {{
                BloomFilter.open(file, Mode.WRITE).close();
            }} catch (IllegalArgumentException isBitmap) {{
                Bitmap.open(file, Mode.WRITE).close();
            }}
        }}
        var in = new ObjectInputStream(new FileInputStream("objects"));
        System.out.print(((BloomFilter) in.readObject()).test("pear") + " " + in.readObject());""")
    assert printed == b"true {3, 1099511627776}"


def test_the_jar_brings_its_libraries_and_leaves_no_file_behind():
    os.mkdir("temporary")
    write(
        "Main.java",
        b"""class Main { public static void main(String[] all) throws Exception {
        new bitsift.Bitmap();
        System.out.print(java.nio.file.Files.readString(java.nio.file.Path.of("/proc/self/maps")));
    } }""",
    )
    maps = java("-Djava.io.tmpdir=temporary", "Main.java").stdout.decode()
    loaded = set(re.findall(r"(\S*)/lib(bitsift|idn2|unistring)", maps))
    assert len(loaded) == 3 and all("/temporary/" in folder for folder, _ in loaded)
    assert os.listdir("temporary") == []
    with pytest.raises(AssertionError, match="UnsatisfiedLinkError: .*Linux-riscv64"):
        java("-Dos.arch=riscv64", "Main.java")


def test_the_maven_repository():
    stem = BUILD / f"maven/bitsift/bitsift/{bitsift.__version__}/bitsift-{bitsift.__version__}"
    pom = ElementTree.parse(f"{stem}.pom")
    names = [pom.findtext(f"{{*}}{tag}") for tag in ("groupId", "artifactId", "version")]
    assert names == ["bitsift", "bitsift", bitsift.__version__]
    assert Path(f"{stem}.jar").read_bytes() == (BUILD / "bitsift.jar").read_bytes()
    assert Path(f"{stem}.jar.sha1").read_text() == sha1(read(f"{stem}.jar")).hexdigest()
    assert "bitsift/BloomFilter.java" in zipfile.ZipFile(f"{stem}-sources.jar").namelist()
    assert "bitsift/bitsift/BloomFilter.html" in zipfile.ZipFile(f"{stem}-javadoc.jar").namelist()


def test_the_guide_and_both_readmes_show_java():
    assert {page.name for page in PAGES} == {"README.md", "README.zh-CN.md", "java.md"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_on_a_page_runs(page):
    """A block of differences runs as it was before them, and as it is after."""
    text = page.read_text()
    for changes in re.findall(r"```diff\n(.*?)```", text, re.DOTALL):
        before, after = (re.sub(rf"(?m)^\{sign}.*\n|^.", "", changes) for sign in "+-")
        assert run_snippet(before, f":{LIBRARIES}") == run_snippet(after) != b""
    for block in re.findall(r"```java\n(.*?)```", text, re.DOTALL):
        assert "assert " in block
        run_snippet(f"import bitsift.*;\nimport java.nio.file.*;\nimport java.util.*;\n{block}")
