"""An Eclipse project, by which a bare jdtls knows the sources and libraries with no build."""

from pathlib import Path
from xml.sax.saxutils import quoteattr

PROJECT = """<projectDescription>
  <name>bench</name>
  <buildSpec><buildCommand><name>org.eclipse.jdt.core.javabuilder</name></buildCommand></buildSpec>
  <natures><nature>org.eclipse.jdt.core.javanature</nature></natures>
</projectDescription>
"""


def write_eclipse_project(root: Path, jars: list[str]) -> None:
    sources = sorted([*root.glob("**/src/main/java"), *root.glob("**/src/test/java")])
    entries = [("src", str(folder.relative_to(root))) for folder in sources]
    entries += [("lib", jar) for jar in jars]
    entries += [("con", "org.eclipse.jdt.launching.JRE_CONTAINER"), ("output", "target/eclipse")]

    lines = [f'  <classpathentry kind="{kind}" path={quoteattr(path)}/>' for kind, path in entries]
    (root / ".classpath").write_text("\n".join(["<classpath>", *lines, "</classpath>\n"]))
    (root / ".project").write_text(PROJECT)
