; The block before an irreducible loop is where an indirectbr goes, and must stay.
; RUN: %weir --passes=none %s | FileCheck %s
; CHECK: indirectbr

define i32 @cycle() {
start:
  indirectbr ptr null, [label %b95]

b95:
  br i1 false, label %b171, label %b172

b171:
  indirectbr ptr null, [label %b173]

b173:
  br label %b172

b172:
  br label %b95
}
