#include "weir/builder/numbering.h"

#include "weir/builder/builder.h"

namespace weir {

/// Equal nodes in sibling arms pile up under one hash. Only the latest few are tried.
static constexpr unsigned maxCandidates = 4;

static uint32_t hashOf(const Node &node, ArrayRef<Value> operands) {
  uint64_t hash =
      uint64_t(node.op) ^ uint64_t(node.detail) << 8 ^ uintptr_t(node.type) << 8 ^ uintptr_t(node.payload) << 16;
  for (Value operand : operands)
    hash = (hash ^ hash >> 32 ^ operand.raw()) * 0x9E3779B97F4A7C15;
  return hash >> 33;
}

Value Numbering::intern(const Node &node, ArrayRef<Value> operands, llvm::function_ref<Value()> append) {
  Draft &draft = builder.draft;
  uint32_t memory = node.effects & effect::Reads ? builder.memory.current : 0;
  uint32_t &head = latest.try_emplace(hashOf(node, operands), noIndex).first->second;
  for (uint32_t at = head, tried = 0; at != noIndex && tried < maxCandidates; at = entries[at].earlier) {
    const Entry &entry = entries[at];
    // Hashes depend on addresses. Counting only true matches keeps the output from doing so.
    if (entry.op != node.op || entry.detail != node.detail || draft[entry.node].type != node.type ||
        entry.payload != node.payload || ArrayRef(keys).slice(entry.firstOperand, entry.operandCount) != operands)
      continue;
    ++tried;
    // A costly value is worth a port that brings it out of an arm.
    if (entry.memory == memory &&
        (builder.hasRun(entry.block) || (node.effects != 0 && builder.mustHaveRun(entry.block)))) {
      intersectClaims(draft.context(), draft.edit(entry.node), node);
      return entry.node;
    }
  }
  Value fresh = append();
  entries.push_back({node.op, node.detail, node.payload, uint32_t(keys.size()), uint32_t(operands.size()), fresh,
                     draft.current(), memory, head});
  for (Value operand : operands)
    keys.push_back(operand);
  head = entries.size() - 1;
  return fresh;
}

} // namespace weir
