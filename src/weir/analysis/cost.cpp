#include "weir/analysis/cost.h"

#include "weir/graph/call.h"

#include <llvm/IR/InlineAsm.h>

namespace weir {
namespace {

namespace Intrinsic = llvm::Intrinsic;

struct TargetCosts {
  Cost multiplication, division, divisionByConstant;
  Cost floatArithmetic, floatDivision;
  unsigned maxScale;    ///< The largest factor of an index that an address can have.
  bool clearsUpperHalf; ///< A result of 32 bits is already extended with zeros.
  Registers registers;
};

// clang-format off
//                              multiply divide   by constant float   divide   scale  upper half  registers
constexpr TargetCosts x86     = {{1, 3}, {3, 24}, {1, 7},     {1, 4}, {1, 14}, 8,     true,       {15, 6}};
constexpr TargetCosts aarch64 = {{1, 3}, {1, 12}, {1, 7},     {1, 3}, {1, 12}, 16,    true,       {28, 10}};
constexpr TargetCosts arm     = {{1, 3}, {3, 24}, {1, 7},     {1, 4}, {1, 18}, 8,     false,      {13, 8}};
constexpr TargetCosts others  = {{1, 4}, {1, 24}, {1, 8},     {1, 4}, {1, 20}, 1,     false,      {24, 10}};
// clang-format on

constexpr Cost none = {0, 0}, simple = {1, 1}, load = {1, 4};
constexpr unsigned callLatency = 20;

const TargetCosts &costsOf(const NodeTable &table) {
  const llvm::Triple &target = table.context().module.getTargetTriple();
  if (target.isX86() || target.getArch() == llvm::Triple::UnknownArch)
    return x86;
  if (target.isAArch64())
    return aarch64;
  return target.isARM() || target.isThumb() ? arm : others;
}

Cost costOfCall(const NodeTable &table, Value id) {
  CallView call(table, id);
  switch (call.intrinsic()) {
  case Intrinsic::not_intrinsic:
    return {table.constant<llvm::InlineAsm>(table.operands(id).back()) ? 1 : sizeOfCall(call.arguments().size()),
            callLatency};
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
  case Intrinsic::assume:
  case Intrinsic::invariant_start:
  case Intrinsic::invariant_end:
  case Intrinsic::is_constant:
  case Intrinsic::objectsize:
  case Intrinsic::expect:
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::strip_invariant_group:
    return none;
  case Intrinsic::sqrt:
    return costsOf(table).floatDivision;
  case Intrinsic::sin:
  case Intrinsic::cos:
  case Intrinsic::tan:
  case Intrinsic::exp:
  case Intrinsic::exp2:
  case Intrinsic::log:
  case Intrinsic::log2:
  case Intrinsic::log10:
  case Intrinsic::pow:
  case Intrinsic::powi:
    return {1, callLatency};
  default:
    return costsOf(table).floatArithmetic;
  }
}

bool fitsAddress(const NodeTable &table, Value gep) {
  if (table.operands(gep).back().isConstant())
    return true;
  uint64_t stride = table.storeSize(table[gep].elementType()).value_or(0);
  return llvm::isPowerOf2_64(stride) && stride <= costsOf(table).maxScale;
}

bool isFreeExtension(const NodeTable &table, Value id) {
  Value narrow = table.operand(id, 0);
  return table.is(narrow, Op::Load) ||
         (table.is(id, Op::ZExt) && table.typeOf(narrow)->isIntegerTy(32) && costsOf(table).clearsUpperHalf);
}

} // namespace

Cost costOf(const NodeTable &table, Value id) {
  const Node &node = table[id];
  switch (node.op) {
  case Op::Call:
  case Op::Invoke:
  case Op::CallBr:
    return costOfCall(table, id);
  case Op::Debug:
  case Op::FrameSplit:
  case Op::FrameJoin:
  case Op::Trunc:
  case Op::BitCast:
  case Op::PtrToInt:
  case Op::IntToPtr:
  case Op::Freeze:
  case Op::ExtractValue:
    return none;
  case Op::ZExt:
  case Op::SExt:
    return isFreeExtension(table, id) ? none : simple;
  case Op::Gep:
    return fitsAddress(table, id) ? none : simple;
  case Op::ICmp:
    return {1, 0};
  case Op::Load:
    return load;
  case Op::Mul:
    return costsOf(table).multiplication;
  case Op::UDiv:
  case Op::SDiv:
  case Op::URem:
  case Op::SRem:
    return table.operand(id, 1).isConstant() ? costsOf(table).divisionByConstant : costsOf(table).division;
  case Op::FAdd:
  case Op::FSub:
  case Op::FMul:
    return costsOf(table).floatArithmetic;
  case Op::FDiv:
    return costsOf(table).floatDivision;
  case Op::FRem:
    return {1, callLatency};
  case Op::Switch:
    return {unsigned(2 + std::min<size_t>(node.cases().size(), 2) + node.cases().size()), load.latency};
  case Op::LandingPad:
  case Op::Resume:
    return simple;
  default:
    return has(node.op, trait::Label | trait::End | trait::Output) ? none : simple;
  }
}

Registers registersOf(const NodeTable &table) { return costsOf(table).registers; }

bool isSlow(const NodeTable &table, Value id) { return costOf(table, id).latency > load.latency; }

} // namespace weir
