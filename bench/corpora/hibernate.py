"""Hibernate's core, from its jar of sources, with a POM written for it."""

import os
import zipfile
from pathlib import Path

from bench.checkouts.compilers.java import LIST_LIBRARIES, MAVEN
from bench.checkouts.eclipse import write_eclipse_project
from bench.corpora.corpus import Corpus
from bench.languages import JAVA
from bench.process import must

ARTIFACT = "org.hibernate.orm:hibernate-core"
# Its published POM lacks those that it is only compiled against.
LIBRARIES = """
    com.fasterxml.jackson.dataformat:jackson-dataformat-xml:2.23.0
    com.oracle.database.jdbc:ojdbc17:23.26.4.0.0
    com.oracle.database.jdbc:ojdbc-provider-jackson-oson:1.0.6
    jakarta.annotation:jakarta.annotation-api:3.0.0
    jakarta.enterprise:jakarta.enterprise.cdi-api:4.1.0
    jakarta.json.bind:jakarta.json.bind-api:3.0.4
    jakarta.persistence:jakarta.persistence-api:3.2.0
    jakarta.transaction:jakarta.transaction-api:2.0.1
    jakarta.validation:jakarta.validation-api:3.1.1
    jakarta.xml.bind:jakarta.xml.bind-api:4.0.4
    net.bytebuddy:byte-buddy:1.18.14
    org.antlr:antlr4-runtime:4.13.2
    org.checkerframework:checker-qual:4.4.0
    org.hibernate.models:hibernate-models:1.1.2
    org.jboss.logging:jboss-logging:3.6.1.Final
    org.jboss.logging:jboss-logging-annotations:3.0.4.Final
    org.postgresql:postgresql:42.7.15
    tools.jackson.dataformat:jackson-dataformat-xml:3.3.0
"""
POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>bench</groupId>
  <artifactId>hibernate</artifactId>
  <version>0</version>
  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>
{}  </dependencies>
</project>
"""
DEPENDENCY = """    <dependency>
      <groupId>{}</groupId>
      <artifactId>{}</artifactId>
      <version>{}</version>
    </dependency>
"""


def _fetch(folder: Path, version: str, root: Path) -> None:
    artifact = f"-Dartifact={ARTIFACT}:{version}.Final:jar:sources"
    must("sh", "-c", f"{MAVEN} dependency:copy {artifact} -DoutputDirectory=.", cwd=folder)
    with zipfile.ZipFile(next(folder.glob("*.jar"))) as jar:
        sources = [name for name in jar.namelist() if name.endswith(".java")]
        jar.extractall(root / "src/main/java", sources)

    dependencies = [DEPENDENCY.format(*library.split(":")) for library in LIBRARIES.split()]
    pom = POM.format("".join(dependencies))
    (root / "pom.xml").write_text(pom)
    (root / ".gitignore").write_text("/target\n")

    # Downloads the libraries, and the plugins with which a run lists them.
    (folder / "pom.xml").write_text(pom)
    must("sh", "-c", LIST_LIBRARIES, cwd=folder)
    write_eclipse_project(root, (folder / "target/libraries").read_text().split(os.pathsep))


HIBERNATE = Corpus(
    "hibernate",
    "7.4.17",
    JAVA,
    "",
    _fetch,
    "src/main/java/org/hibernate/mapping/Property.java:getName",
)
