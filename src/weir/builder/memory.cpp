#include "weir/builder/memory.h"

#include "weir/analysis/memory.h"
#include "weir/builder/builder.h"

namespace weir {

/// How many accesses to one address are tried, and how many versions a walk back to one may visit.
static constexpr unsigned maxCandidates = 4;
static constexpr unsigned maxWalk = 64;

void MemoryModel::merge(ArrayRef<Version> versions) {
  current = versions[0];
  if (llvm::all_equal(versions))
    return;
  current = history.size();
  history.push_back({{}, SmallVector<Version, 2>(versions)});
}

void MemoryModel::openLoop(BlockId header, InLoop writes) {
  if (writes == InLoop::Untouched)
    return;
  Step &start = history.emplace_back();
  start.isAssumed = writes == InLoop::Assumed;
  if (start.isAssumed)
    start.before.push_back(current);
  openLoops[header] = current = history.size() - 1;
}

bool MemoryModel::holdsRound(BlockId header, ArrayRef<Version> versions) {
  Version start = openLoops.lookup(header);
  SmallVector<Assumption, 0> own;
  for (; !assumptions.empty() && assumptions.back().start >= start; assumptions.pop_back())
    if (assumptions.back().start == start)
      own.push_back(assumptions.back());
  return llvm::all_of(own, [&](const Assumption &each) {
    return llvm::all_of(versions.drop_front(), [&](Version repeated) {
      return stillHolds(repeated, start, each.value, each.load, each.access);
    });
  });
}

void MemoryModel::closeLoop(BlockId header, ArrayRef<Version> versions) {
  if (auto loop = openLoops.find(header); loop != openLoops.end()) {
    history[loop->second].before.assign(versions);
    history[loop->second].isAssumed = false;
  }
}

void MemoryModel::record(Value id) {
  const Draft &draft = builder.draft;
  const Node &node = draft[id];
  if (node.effects & effect::Writes) {
    history.emplace_back(id).before.push_back(current);
    current = history.size() - 1;
  }
  if (node.op != Op::Load && node.op != Op::Store)
    return;
  uint32_t &head = latest.try_emplace(keyOf(builder.aliases.accessOf(id)), noIndex).first->second;
  contents.push_back({id, draft.current(), current, head});
  head = contents.size() - 1;
}

/// Every path back from the later version must lead to the earlier one.
bool MemoryModel::stillHolds(Version now, Version then, Value value, const Node &node, Access access) {
  const Draft &draft = builder.draft;
  auto restores = [&](Value writer) { return restoresValue(draft, writer, value, access.bytes, node.align()); };
  auto changes = [&](Value writer) {
    if (node.op == Op::Load)
      return !restores(writer) && builder.aliases.mayClobber(writer, access);
    return !(restores(writer) && draft[writer].attachments == node.attachments) &&
           builder.aliases.mayWrite(writer, access);
  };
  access.crossesIterations = !openLoops.empty();
  SmallVector<Version, 16> work{now};
  SmallVector<Version, 2> assumed;
  ++visits;
  for (unsigned walked = 0; !work.empty();) {
    Version at = work.pop_back_val();
    Step &step = history[at];
    if (at == then || std::exchange(step.visit, visits) == visits)
      continue;
    walked += step.before.size();
    if (walked > maxWalk || step.before.empty() || (step.writer && changes(step.writer)) ||
        (step.isAssumed && node.op != Op::Load))
      return false;
    if (step.isAssumed)
      assumed.push_back(at);
    for (Version earlier : step.before)
      work.push_back(earlier);
  }
  // They stay in the order of their loops, so that the innermost's are the last.
  for (Version start : assumed)
    assumptions.insert(llvm::partition_point(assumptions, [&](const Assumption &each) { return each.start <= start; }),
                       {start, value, node, access});
  return true;
}

Folded MemoryModel::find(const Node &node, ArrayRef<Value> operands) {
  Draft &draft = builder.draft;
  Access access = Access::of(draft, node, operands);
  auto head = latest.find(keyOf(access));
  if (head == latest.end())
    return std::nullopt;
  for (uint32_t at = head->second, tried = 0; at != noIndex && tried < maxCandidates;
       at = contents[at].earlier, ++tried) {
    Content content = contents[at];
    if (!builder.hasRun(content.block))
      continue;
    bool wasLoaded = draft.is(content.access, Op::Load);
    Value value = wasLoaded ? content.access : draft.operand(content.access, 0);
    Type *type = draft.typeOf(value);
    if (node.op == Op::Store) {
      // A store of the same bits may still change the memory's type, or hand over more of a pointer.
      auto agreesIn = [&](unsigned kind) { return draft[content.access].metadata(kind) == node.metadata(kind); };
      bool repeats =
          value == operands[0] && agreesIn(llvm::LLVMContext::MD_tbaa) && agreesIn(llvm::LLVMContext::MD_captures);
      return repeats && stillHolds(current, content.version, value, node, access) ? Folded(Value()) : std::nullopt;
    }
    if (type != node.type && (wasLoaded || !llvm::CastInst::isBitCastable(type, node.type)))
      continue;
    if ((node.effects & effect::Reads) && !stillHolds(current, content.version, value, node, access))
      break;
    if (wasLoaded)
      intersectClaims(draft.context(), draft.edit(value), node);
    // The next walk can stop here.
    if (content.version != current) {
      contents.push_back({content.access, draft.current(), current, head->second});
      head->second = contents.size() - 1;
    }
    return builder.cast(Op::BitCast, value, node.type);
  }
  return std::nullopt;
}

} // namespace weir
