#include "weir/analysis/operation.h"

#include "weir/graph/call.h"
#include "weir/graph/effects.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {

using llvm::LLVMContext;

/// Equal nodes in sibling arms pile up under one key. Only the latest few are tried.
static constexpr unsigned maxCandidates = 4;

static uint32_t hashOf(const Shape &shape, ArrayRef<Value> operands) {
  uint64_t hash =
      uint64_t(shape.op) ^ uint64_t(shape.detail) << 8 ^ uintptr_t(shape.type) << 8 ^ uintptr_t(shape.payload) << 16;
  for (Value operand : operands)
    hash = (hash ^ hash >> 32 ^ operand.raw()) * 0x9E3779B97F4A7C15;
  return hash >> 33;
}

void OperationTable::reserve(uint32_t count) {
  entries.reserve(count);
  operandPool.reserve(size_t(2) * count);
  latest.reserve(count);
}

uint32_t OperationTable::search(uint32_t at, const Shape &shape, ArrayRef<Value> operands,
                                llvm::function_ref<bool(uint32_t)> isWanted) const {
  for (unsigned tried = 0; at != noIndex && tried < maxCandidates; at = entries[at].earlier) {
    const Entry &entry = entries[at];
    // Hashes depend on addresses. Counting only true matches keeps the output from doing so.
    if (entry.shape != shape || ArrayRef(operandPool).slice(entry.firstOperand, entry.operandCount) != operands)
      continue;
    if (isWanted(entry.item))
      return entry.item;
    ++tried;
  }
  return noIndex;
}

uint32_t OperationTable::find(const Shape &shape, ArrayRef<Value> operands) const {
  return search(latest.lookup_or(hashOf(shape, operands), noIndex), shape, operands, [](uint32_t) { return true; });
}

uint32_t OperationTable::intern(const Shape &shape, ArrayRef<Value> operands,
                                llvm::function_ref<bool(uint32_t)> isWanted, llvm::function_ref<uint32_t()> make) {
  uint32_t &head = latest.try_emplace(hashOf(shape, operands), noIndex).first->second;
  if (uint32_t item = search(head, shape, operands, isWanted); item != noIndex)
    return item;
  entries.push_back({shape, uint32_t(operandPool.size()), uint32_t(operands.size()), make(), head});
  for (Value operand : operands)
    operandPool.push_back(operand);
  head = entries.size() - 1;
  return entries.back().item;
}

void intersectClaims(Context &context, Node &kept, const Node &other) {
  kept.flags &= kept.op == Op::Load ? kept.flags : other.flags;
  // With `noundef`, a wrong claim would already have been undefined where `kept` is.
  if (kept.attachments == other.attachments || kept.metadata(LLVMContext::MD_noundef))
    return;
  kept.attachments = context.filter(kept.attachments, [&](unsigned kind) {
    return impliesUndefinedBehaviour(kind) || kept.metadata(kind) == other.metadata(kind);
  });
}

Node mergeTwins(const NodeTable &table, ArrayRef<Value> twins) {
  Context &context = table.context();
  Node merged = table[twins[0]];
  for (Value twin : twins.drop_front()) {
    const Node &other = table[twin];
    merged.flags &= other.flags;
    if (merged.op == Op::Load || merged.op == Op::Store)
      merged.detail = std::min(merged.detail, other.detail);
    if (merged.location != other.location)
      merged.location = llvm::DILocation::getMergedLocation(merged.location, other.location);
    llvm::MDNode *typeTag =
        llvm::MDNode::getMostGenericTBAA(merged.metadata(LLVMContext::MD_tbaa), other.metadata(LLVMContext::MD_tbaa));
    merged.attachments = context.filter(merged.attachments,
                                        [&](unsigned kind) { return merged.metadata(kind) == other.metadata(kind); });
    merged.attachments = context.with(merged.attachments, LLVMContext::MD_tbaa, typeTag);
    if (has(merged.op, trait::Calls) && merged.payload != other.payload) {
      CallShape shape = merged.call();
      shape.attributes =
          shape.attributes.intersectWith(context.llvm(), other.call().attributes).value_or(shape.attributes);
      merged.payload = context.callShape(shape);
    }
  }

  return merged;
}

} // namespace weir
