"""The rows of the comparison, in the table's order."""

from bench.memory import MemoryRows
from bench.report import Row

COLD = Row("Cold: from a name to its references")
RECALL = Row("Recall from cold", "%")
RARE = Row("Warm references, rare name")
COMMON = Row("Warm references, very common name")
DEFINITION = Row("Warm definition")
HOVER = Row("Warm hover")
FIND_FIRST = Row("Find by name, first")
FIND_LATER = Row("Find by name, later")
OUTLINE = Row("Outline")
SECOND = Row("A second client's first answer")
CLEAN = Row('From an edit to a right "clean"')
FRESH = Row("Right just after an edit", "right")
BYTES = Row("References, bytes (standing in for tokens)", "bytes")
SCHEMA = Row("`tools/list`", "bytes")
HANDSHAKE = Row("MCP handshake")
MEMORY = MemoryRows("Own memory")

ALL = [
    *(COLD, RECALL, RARE, COMMON, DEFINITION, HOVER, FIND_FIRST, FIND_LATER, OUTLINE, SECOND),
    *(CLEAN, FRESH, BYTES, SCHEMA, HANDSHAKE, MEMORY.private, MEMORY.resident),
]
