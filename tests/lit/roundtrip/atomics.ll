; RUN: %roundtrips-exactly

define i32 @f(ptr %p, i32 %x) {
  %unordered = load atomic i32, ptr %p unordered, align 4
  %acquire = load atomic i32, ptr %p acquire, align 4
  store atomic i32 %x, ptr %p syncscope("singlethread") release, align 4
  fence seq_cst
  fence syncscope("singlethread") acquire
  %add = atomicrmw add ptr %p, i32 %x monotonic, align 4
  %aligned = atomicrmw add ptr %p, i32 %x monotonic, align 8
  %max = atomicrmw volatile umax ptr %p, i32 %add acq_rel, align 4
  %weak = cmpxchg weak ptr %p, i32 %acquire, i32 %max acq_rel monotonic, align 4
  %strong = cmpxchg ptr %p, i32 %acquire, i32 %max acq_rel monotonic, align 4
  %aligned.strong = cmpxchg ptr %p, i32 %acquire, i32 %max acq_rel monotonic, align 16
  %old = extractvalue { i32, i1 } %weak, 0
  ret i32 %old
}
