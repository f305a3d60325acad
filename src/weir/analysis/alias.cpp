#include "weir/analysis/alias.h"

#include "weir/graph/call.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>

namespace weir {

using llvm::ModRefInfo;

Access::Access(const NodeTable &table, Value pointer, uint64_t bytes, llvm::MDNode *typeTag)
    : base(pointer), offset(0), bytes(bytes), typeTag(typeTag) {
  Address address = table.addressOf(pointer);
  object = address.base;
  if (!address.isExact)
    address = table.addressOf(pointer, /*maxDepth=*/1);
  if (address.isExact) {
    base = address.base;
    offset = address.offset;
  }
}

Access Access::of(const NodeTable &table, const Node &node, ArrayRef<Value> operands) {
  Type *type = node.op == Op::Load ? node.type : table.typeOf(operands[0]);
  return {table, operands.back(), table.storeSize(type).value_or(anywhere), node.metadata(llvm::LLVMContext::MD_tbaa)};
}

/// LLVM's own reading of TBAA tags, which looks at nothing but the tags.
struct AliasAnalysis::TypeRules {
  llvm::TargetLibraryInfoImpl noLibrary{llvm::Triple()};
  llvm::TargetLibraryInfo library{noLibrary};
  llvm::AAResults results{library};
  llvm::SimpleAAQueryInfo query{results};
  llvm::TypeBasedAAResult rules{/*UsingTypeSanitizer=*/false};
  llvm::DenseMap<std::pair<llvm::MDNode *, llvm::MDNode *>, bool> answers;
};

AliasAnalysis::AliasAnalysis() : typeRules(std::make_unique<TypeRules>()) {}
AliasAnalysis::~AliasAnalysis() = default;

bool AliasAnalysis::typesMayAlias(llvm::MDNode *a, llvm::MDNode *b) {
  if (!a || !b || a == b)
    return true;
  auto [answer, isNew] = typeRules->answers.try_emplace(std::minmax(a, b));
  if (isNew) {
    llvm::MemoryLocation first, second;
    first.AATags.TBAA = a;
    second.AATags.TBAA = b;
    answer->second = typeRules->rules.alias(first, second, typeRules->query, nullptr) != llvm::AliasResult::NoAlias;
  }
  return answer->second;
}

namespace {

enum class Origin : uint8_t {
  Unknown,    ///< A port or select: it may be derived from anything.
  Fetched,    ///< Loaded or returned: derived only from what was captured.
  Parameter,  ///< Derived from nothing that the function allocates.
  Global,     ///< An object of its own...
  Local,      ///< ...that no parameter is derived from...
  Uncaptured, ///< ...and that no fetched pointer is either.
};

Origin originOf(const NodeTable &table, Value object) {
  if (object.isConstant())
    return table.constant<llvm::GlobalVariable>(object) ? Origin::Global : Origin::Parameter;
  const Node &node = table[object];
  switch (node.op) {
  case Op::Slot:
    return node.flags & flag::uncaptured ? Origin::Uncaptured : Origin::Local;
  case Op::Alloca:
    return Origin::Local;
  case Op::Parameter: {
    const llvm::Argument *argument = table.function().getArg(node.detail);
    return argument->hasNoAliasAttr() || argument->hasByValAttr() ? Origin::Local : Origin::Parameter;
  }
  case Op::Outcome:
  case Op::Call:
    return CallView(table, node.op == Op::Call ? object : table.operand(object, 0)).resultHas(llvm::Attribute::NoAlias)
               ? Origin::Local
               : Origin::Fetched;
  case Op::Load:
    return Origin::Fetched;
  default:
    return Origin::Unknown;
  }
}

bool areDistinct(Origin a, Origin b) {
  auto [low, high] = std::minmax(a, b);
  return low >= Origin::Global || (low == Origin::Parameter && high >= Origin::Local) ||
         (low == Origin::Fetched && high == Origin::Uncaptured);
}

} // namespace

bool AliasAnalysis::mayAlias(const NodeTable &table, const Access &a, const Access &b) {
  if (a.base == b.base && a.bytes != Access::anywhere && b.bytes != Access::anywhere)
    return a.offset < b.offset ? uint64_t(b.offset - a.offset) < a.bytes : uint64_t(a.offset - b.offset) < b.bytes;
  if (a.object != b.object && areDistinct(originOf(table, a.object), originOf(table, b.object)))
    return false;
  return typesMayAlias(a.typeTag, b.typeTag);
}

bool AliasAnalysis::callMayAccess(const NodeTable &table, Value node, const Access &access, ModRefInfo wanted) {
  CallView call(table, node);
  ArrayRef<Value> arguments = call.arguments();
  if (call.isLifetimeMarker())
    return llvm::isModSet(wanted) &&
           (access.object == arguments[0] || originOf(table, access.object) == Origin::Unknown);
  // A stack restore frees allocations, and after `setjmp` anything may have happened.
  if (table[node].effects & effect::Frame)
    return true;
  llvm::MemoryEffects memory = call.memory();
  ModRefInfo elsewhere =
      memory.getWithoutLoc(llvm::IRMemLocation::ArgMem).getWithoutLoc(llvm::IRMemLocation::InaccessibleMem).getModRef();
  if (llvm::isModOrRefSet(elsewhere & wanted) && originOf(table, access.object) != Origin::Uncaptured)
    return true;
  wanted &= memory.getModRef(llvm::IRMemLocation::ArgMem);
  const APInt *length = call.isCopy() || call.isFill() ? table.integer(arguments[2]) : nullptr;
  for (auto [i, argument] : llvm::enumerate(arguments)) {
    if (!table.typeOf(argument)->isPtrOrPtrVectorTy() || llvm::isNoModRef(call.accessThrough(i) & wanted))
      continue;
    if (mayAlias(table, {table, argument, length ? length->getLimitedValue() : Access::anywhere}, access))
      return true;
  }
  return false;
}

bool AliasAnalysis::mayAccess(const NodeTable &table, Value id, const Access &access, ModRefInfo wanted) {
  const Node &node = table[id];
  Effects relevant = (llvm::isModSet(wanted) ? effect::Writes : 0) | (llvm::isRefSet(wanted) ? effect::Reads : 0);
  if (!(node.effects & relevant))
    return false;
  if (node.op == Op::Load || node.op == Op::Store)
    return mayAlias(table, Access::of(table, id), access);
  return !has(node.op, trait::Calls) || callMayAccess(table, id, access, wanted);
}

} // namespace weir
