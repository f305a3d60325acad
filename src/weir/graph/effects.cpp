#include "weir/graph/effects.h"

#include "weir/graph/call.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InlineAsm.h>

namespace weir {

using llvm::Attribute;
namespace Intrinsic = llvm::Intrinsic;

bool impliesUndefinedBehaviour(unsigned kind) {
  switch (kind) {
  case llvm::LLVMContext::MD_range:
  case llvm::LLVMContext::MD_nonnull:
  case llvm::LLVMContext::MD_align:
  case llvm::LLVMContext::MD_fpmath:
  case llvm::LLVMContext::MD_annotation:
    return false;
  default:
    return true;
  }
}

bool isSanitized(const llvm::Function &function) {
  return llvm::any_of(std::array{Attribute::SanitizeAddress, Attribute::SanitizeHWAddress, Attribute::SanitizeMemTag,
                                 Attribute::SanitizeMemory, Attribute::SanitizeThread, Attribute::SanitizeType},
                      [&](Attribute::AttrKind sanitizer) { return function.hasFnAttribute(sanitizer); });
}

bool isAlwaysReadable(const NodeTable &table, Value pointer, int64_t offset, uint64_t bytes, llvm::Align align) {
  Address address = table.addressOf(pointer);
  address.offset += offset;
  if (!address.isExact || address.offset < 0)
    return false;
  // A sanitizer would report a read that the program does not make: out of a slot's scope, or in a race.
  const llvm::Function &function = table.function();
  if (isSanitized(function))
    return false;
  std::optional<uint64_t> size = table.sizeOfObject(address.base);
  llvm::Align baseAlign;
  if (size) {
    baseAlign = address.base.isNode() ? table[address.base].align()
                                      : table.constant(address.base)->getPointerAlignment(table.layout());
  } else if (table.is(address.base, Op::Parameter)) {
    const llvm::Argument *argument = function.getArg(table[address.base].detail);
    // Like LLVM, take this to hold for the whole call.
    size = argument->getDereferenceableBytes();
    baseAlign = argument->getParamAlign().valueOrOne();
  }
  return size && uint64_t(address.offset) + bytes <= *size && llvm::commonAlignment(baseAlign, address.offset) >= align;
}

static Effects effectsOfLoad(const NodeTable &table, const Node &load, Value pointer) {
  Value base = table.addressOf(pointer).base;
  auto *global = table.constant<llvm::GlobalVariable>(base);
  Effects effects = (global && global->isConstant()) || (load.flags & flag::constantMemory) ? 0 : effect::Reads;
  if (!base.isConstant() && !table.is(base, Op::Slot) && !table.is(base, Op::Parameter))
    return effects | effect::Guarded;
  std::optional<uint64_t> bytes = table.storeSize(load.type);
  bool claims =
      llvm::any_of(entriesOf(load.attachments), [](auto entry) { return impliesUndefinedBehaviour(entry.first); });
  if (claims || !bytes || !isAlwaysReadable(table, pointer, 0, *bytes, load.align()))
    effects |= effect::Guarded;
  return effects;
}

static Effects effectsOfCall(const NodeTable &table, const Node &node, ArrayRef<Value> operands) {
  CallView call(table, node, operands);
  auto *assembly = table.constant<llvm::InlineAsm>(operands.back());
  Effects throws = call.has(Attribute::NoUnwind) || (assembly && !assembly->canThrow()) ? 0 : effect::MayThrow;
  if (node.isMustTail() || call.returnsTwice())
    return effect::Unknown | effect::Frame | effect::Heap | throws;
  switch (call.intrinsic()) {
  case Intrinsic::stacksave:
    return effect::Frame;
  case Intrinsic::stackrestore:
    return effect::Frame | effect::Writes | effect::Guarded;
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
    return effect::Writes | effect::Guarded;
  case Intrinsic::memcpy:
  case Intrinsic::memcpy_inline:
  case Intrinsic::memmove:
  case Intrinsic::memset:
  case Intrinsic::memset_inline:
    if (!table.isZero(operands[3]))
      return effect::Unknown;
    break;
  default:
    break;
  }
  if (throws || node.op != Op::Call || !call.has(Attribute::WillReturn) || (assembly && assembly->hasSideEffects()))
    return effect::Unknown | throws;

  llvm::MemoryEffects memory = call.memory();
  llvm::ModRefInfo visible = memory.getWithoutLoc(llvm::IRMemLocation::InaccessibleMem).getModRef();
  Effects effects = (llvm::isRefSet(visible) ? effect::Reads : 0) | (llvm::isModSet(visible) ? effect::Writes : 0);
  if (call.allocationKind() != llvm::AllocFnKind::Unknown)
    return effects | effect::Heap | effect::Guarded;
  // Hidden state counts as memory, and changing it as io too.
  // `assume` only claims to touch it.
  llvm::ModRefInfo hidden = memory.getModRef(llvm::IRMemLocation::InaccessibleMem);
  if (call.intrinsic() == Intrinsic::assume || call.has(Attribute::Convergent))
    effects |= effect::Io;
  else if (llvm::isModSet(hidden))
    effects |= effect::Io | effect::Writes;
  else if (llvm::isRefSet(hidden))
    effects |= effect::Reads;
  const llvm::AttributeList &site = node.call().attributes;
  bool claims = site.hasAttrSomewhere(Attribute::NoUndef) || site.hasAttrSomewhere(Attribute::Dereferenceable) ||
                site.hasAttrSomewhere(Attribute::DereferenceableOrNull);
  return effects || claims || !call.has(Attribute::Speculatable) ? effects | effect::Guarded : 0;
}

static bool isDivisionDefined(const NodeTable &table, Op op, Value divisor) {
  const APInt *known = table.integer(divisor);
  return known != nullptr && !known->isZero() && (op == Op::UDiv || op == Op::URem || !known->isAllOnes());
}

Effects effectsOf(const NodeTable &table, const Node &node, ArrayRef<Value> operands) {
  using namespace trait;
  if (node.op == Op::Load)
    return effectsOfLoad(table, node, operands[0]);
  if (has(node.op, Calls))
    return effectsOfCall(table, node, operands);
  if (node.op == Op::Generic) {
    if (isa<llvm::AllocaInst>(node.prototype()))
      return effect::Frame | effect::Guarded;
    return node.prototype()->mayReadOrWriteMemory() ? effect::Unknown : 0;
  }
  if (has(node.op, Opaque))
    return effect::Unknown | (node.op == Op::Resume ? effect::MayThrow : 0);
  bool traps = has(node.op, Traps) && !(has(node.op, Binary) && isDivisionDefined(table, node.op, operands[1]));
  return (traps ? effect::Guarded : 0) | (has(node.op, Stores) ? effect::Writes : 0) |
         (has(node.op, SplitsFrame) ? effect::Frame : 0);
}

bool mustProgress(const llvm::Function &function, const LoopShape &loop) {
  return function.mustProgress() || function.willReturn() ||
         (loop.id != nullptr && llvm::findOptionMDForLoopID(loop.id, "llvm.loop.mustprogress") != nullptr);
}

GuardKind guardKindOf(const NodeTable &table, Value id) {
  using enum GuardKind::Claim;
  const Node &node = table[id];
  if (!(node.effects & effect::Guarded))
    return {};
  if (node.op == Op::Load)
    return {Readable, table.storeSize(node.type).value_or(0), node.align()};
  if (node.op == Op::Store)
    return {Writable, table.storeSize(table.typeOf(table.operand(id, 0))).value_or(0), node.align()};
  if (has(node.op, trait::Binary))
    return {DivisionDefined};
  return {node.op == Op::If || node.op == Op::Switch ? SelectorDefined : Callable};
}

} // namespace weir
