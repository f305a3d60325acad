"""Debug information with gaps, and with the defects for which LLVM drops it rather than refuse the module."""

from random import Random

DEFECTS = ["unlisted unit", "no version", "call without location", "foreign scope"]


class DebugInfo:
    def __init__(self, rng: Random) -> None:
        self.share = rng.choice([0, 0, 0.7, 1])  # of the functions that have any
        self.defect = rng.choice(DEFECTS) if rng.random() < 0.25 else None
        self.nodes = ['!{i32 2, !"Debug Info Version", i32 3}', '!DIFile(filename: "program.c", directory: ".")',
                      "distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)",
                      '!DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)', "!DISubroutineType(types: !{})"]
        self.variables: dict[str, str] = {}  # one for each subprogram

    def add(self, node: str) -> str:
        self.nodes.append(node)
        return f"!{len(self.nodes) - 1}"

    def subprogram(self, rng: Random) -> str | None:
        if rng.random() >= self.share:
            return None
        scope = self.add('distinct !DISubprogram(name: "f", file: !1, type: !4, unit: !2, spFlags: DISPFlagDefinition)')
        self.variables[scope] = self.add(f'!DILocalVariable(name: "sum", scope: {scope}, type: !3)')
        return scope

    def location(self, rng: Random, scope: str) -> str:
        if self.defect == "foreign scope" and rng.random() < 0.05:
            scope = rng.choice(list(self.variables))
        return f"!DILocation(line: {rng.randrange(9)}, scope: {scope})"

    def attachment(self, rng: Random, scope: str | None, is_needed: bool) -> str:
        """Only a direct call of a function that could be inlined needs a location."""
        if scope and ((is_needed and self.defect != "call without location") or rng.random() < 0.5):
            return f", !dbg {self.location(rng, scope)}"
        return ""

    def record(self, rng: Random, scope: str | None, value: str) -> str:
        if not scope or rng.random() < 0.5:
            return ""
        return f"\n    #dbg_value({value}, {self.variables[scope]}, !DIExpression(), {self.location(rng, scope)})"

    def text(self) -> str:
        if not self.variables:
            return ""
        lists = ["!llvm.dbg.cu = !{!2}"] * (self.defect != "unlisted unit")
        lists += ["!llvm.module.flags = !{!0}"] * (self.defect != "no version")
        return "\n".join([*lists, *(f"!{i} = {node}" for i, node in enumerate(self.nodes)), ""])
