#include "weir/graph/context.h"

#include <llvm/IR/Instructions.h>

namespace weir {

Context::~Context() {
  for (auto &bucket : prototypes)
    for (llvm::Instruction *prototype : bucket.second)
      prototype->deleteValue();
}

Value Context::constant(llvm::Value *value) {
  auto [entry, isNew] = constantIds.try_emplace(value, Value::constant(constants.size()));
  Value id = entry->second;
  if (!isNew)
    return id;
  Type *type = value->getType();
  auto *integer = type->isIntegerTy() ? dyn_cast<llvm::ConstantInt>(value) : nullptr;
  constants.push_back({value, type, integer ? &integer->getValue() : nullptr, id, 0});

  if (type->isPointerTy() && isa<llvm::ConstantExpr, llvm::GlobalAlias>(value)) {
    APInt offset(layout.getIndexTypeSizeInBits(type), 0);
    llvm::Value *base = value->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true);
    if (base != value && base->getType() == type && offset.isSignedIntN(64)) {
      Value baseId = constant(base);
      constants[id.index()].base = baseId;
      constants[id.index()].offset = offset.getSExtValue();
    }
  }
  return id;
}

Value Context::integer(Type *type, int64_t value) {
  APInt bits = APInt(64, value, /*isSigned=*/true).sextOrTrunc(type->getScalarSizeInBits());
  return constant(llvm::ConstantInt::get(type, bits));
}

const Attachments *Context::attachments(ArrayRef<Attachments::Entry> entries) {
  if (entries.empty())
    return nullptr;
  if (const Attachments *known = attachmentSets.lookup(entries))
    return known;
  const Attachments *fresh = keep(Attachments{keepAll(entries)});
  attachmentSets[fresh->entries] = fresh;
  return fresh;
}

const Attachments *Context::with(const Attachments *base, unsigned kind, llvm::MDNode *node) {
  if (lookUp(base, kind) == node)
    return base;
  SmallVector<Attachments::Entry, 4> entries(entriesOf(base));
  llvm::erase_if(entries, [&](auto entry) { return entry.first == kind; });
  if (node)
    entries.insert(llvm::partition_point(entries, [&](auto entry) { return entry.first < kind; }), {kind, node});
  return attachments(entries);
}

const Attachments *Context::filter(const Attachments *base, llvm::function_ref<bool(unsigned)> keep) {
  SmallVector<Attachments::Entry, 4> entries;
  for (auto entry : entriesOf(base))
    if (keep(entry.first))
      entries.push_back(entry);
  return entries.size() == entriesOf(base).size() ? base : attachments(entries);
}

const CallShape *Context::callShape(const CallShape &shape) {
  // Calls with bundles are rare and never merged, so they need no sharing.
  if (!shape.bundles.empty())
    return keep(CallShape{shape.type, shape.attributes, shape.convention, keepAll(shape.bundles)});
  const CallShape *&known = callShapes[{shape.type, shape.attributes.getRawPointer(), shape.convention}];
  if (!known)
    known = keep(shape);
  return known;
}

llvm::Instruction *Context::prototype(const llvm::Instruction &model) {
  llvm::hash_code hash = llvm::hash_combine(model.getOpcode(), model.getType());
  if (const auto *shuffle = dyn_cast<llvm::ShuffleVectorInst>(&model))
    hash = llvm::hash_combine(hash, shuffle->getShuffleMask());
  auto &bucket = prototypes[uint32_t(hash) >> 1];
  for (llvm::Instruction *known : bucket)
    if (known->isSameOperationAs(&model) && known->hasSameSubclassOptionalData(&model))
      return known;

  llvm::Instruction *fresh = model.clone();
  for (llvm::Use &operand : fresh->operands())
    operand.set(llvm::PoisonValue::get(operand->getType()));
  fresh->setMetadata(llvm::LLVMContext::MD_DIAssignID, nullptr);
  fresh->dropUnknownNonDebugMetadata();
  fresh->setDebugLoc({});
  bucket.push_back(fresh);
  return fresh;
}

} // namespace weir
