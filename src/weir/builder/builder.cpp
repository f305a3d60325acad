// The builder's straight code. control.cpp has its labels and branches.
#include "weir/builder/builder.h"

#include "weir/builder/fold/fold.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/graph/journal.h"

namespace weir {

Builder::Builder(const Graph &original, llvm::Function &function, Analyses &analyses, Mode mode)
    : draft(original.context(), function, original.size()), analyses(analyses), mode(mode) {
  draft.blocks.reserve(original.labels() + 2);
  draft.edges.reserve(size_t(2) * original.labels());
  labels.reserve(original.labels() + 2);
  if (simplifies())
    operations.reserve(original.size() / 3);
}

Graph Builder::finish() { return draft.seal(); }

Value Builder::append(Node &node, ArrayRef<Value> operands) {
  node.uses = 0;
  Value id = draft.append(node, operands);
  blockOf.cover(id, noIndex) = draft.current();
  return id;
}

Value Builder::add(Node node, ArrayRef<Value> given) {
  recordCount += node.op == Op::Debug ? 1 : 0;
  if (node.op == Op::Debug || node.op == Op::Slot)
    return draft.append(node, given);
  location = node.location;
  // A copy, since `given` may point into the draft, which grows.
  SmallVector<Value, 8> operands(given);
  if (!simplifies()) {
    node.effects = effectsOf(draft, node, operands);
    return append(node, operands);
  }
  for (Value &operand : operands)
    operand = facts.refine(operand);
  bool mayFold = permitQuietly({draft, node, operands}, "simplified {0}");
  if (Folded folded = mayFold ? fold(*this, node, operands) : std::nullopt)
    return *folded;

  node.effects = effectsOf(draft, node, operands);
  if (node.op == Op::Load || node.op == Op::Store) {
    Folded known = mayFold ? memory.find(node, operands) : std::nullopt;
    return known ? *known : execute(node, operands);
  }
  if (!node.hasValue() || !(permissionsOf(draft, node, operands) & may::Merge))
    return execute(node, operands);
  size_t count = operands.size();
  if (node.effects & taking(State::Memory))
    operands.push_back(Value::node(memory.current));
  if (node.effects & effect::Successor)
    operands.push_back(Value::node(successors++));
  return intern(node, operands, [&] { return execute(node, ArrayRef(operands).take_front(count)); });
}

Value Builder::intern(const Node &node, ArrayRef<Value> key, llvm::function_ref<Value()> make) {
  bool isNew = false;
  auto isAtHand = [&](uint32_t index) {
    Value known = Value::node(index);
    // A costly value is worth a port that brings it out of an arm.
    return (node.op != Op::Call || draft[known].payload == node.payload) &&
           (hasRun(blockOf[known]) || (node.effects != 0 && mustHaveRun(blockOf[known])));
  };
  Value id = Value::node(operations.intern(Shape(node), key, isAtHand, [&] {
    isNew = true;
    return make().index();
  }));
  if (!isNew)
    intersectClaims(context(), draft.edit(id), node);
  return id;
}

/// Appends a node, and notes what follows from its having run.
Value Builder::execute(Node &node, ArrayRef<Value> operands) {
  Value id = append(node, operands);
  if (node.effects == 0 && node.op != Op::Load && node.op != Op::Call)
    return id;
  memory.record(id);
  facts.execute(id);
  if (node.op == Op::Call && (node.effects & effect::MayNotReturn) && !node.isMustTail() &&
      CallView(draft, id).has(llvm::Attribute::NoReturn))
    end({.op = Op::Unreachable, .location = location});
  return id;
}

Value Builder::binary(Op op, Value a, Value b, uint8_t flags) {
  return add({.op = op, .flags = flags, .type = draft.typeOf(a), .location = location}, {a, b});
}

Value Builder::compare(Predicate predicate, Value a, Value b) {
  return add({.op = llvm::CmpInst::isIntPredicate(predicate) ? Op::ICmp : Op::FCmp,
              .detail = predicate,
              .type = llvm::CmpInst::makeCmpResultType(draft.typeOf(a)),
              .location = location},
             {a, b});
}

Value Builder::cast(Op op, Value value, Type *type, uint8_t flags) {
  return draft.typeOf(value) == type ? value
                                     : add({.op = op, .flags = flags, .type = type, .location = location}, value);
}

Value Builder::resize(Value value, Type *type, Op extension) {
  return cast(draft.typeOf(value)->getScalarSizeInBits() > type->getScalarSizeInBits() ? Op::Trunc : extension, value,
              type);
}

Value Builder::select(Value condition, Value ifTrue, Value ifFalse) {
  return add({.op = Op::Select, .type = draft.typeOf(ifTrue), .location = location}, {condition, ifTrue, ifFalse});
}

Value Builder::offset(Value pointer, int64_t bytes, llvm::GEPNoWrapFlags flags) {
  if (bytes == 0)
    return pointer;
  Type *type = draft.typeOf(pointer);
  return add({.op = Op::Gep,
              .flags = uint8_t(flags.getRaw()),
              .type = type,
              .payload = Type::getInt8Ty(context().llvm()),
              .location = location},
             {pointer, context().integer(draft.layout().getIndexType(type), bytes)});
}

Value Builder::pointerTo(const LinearAddress &address) {
  Value pointer = address.base;
  Type *type = draft.typeOf(pointer);
  if (address.index)
    pointer = add({.op = Op::Gep, .type = type, .payload = strideType(context(), address.scale), .location = location},
                  {pointer, resize(address.index, draft.layout().getIndexType(type), address.extension)});
  return offset(pointer, address.offset, llvm::GEPNoWrapFlags::none());
}

Value Builder::load(Type *type, Value pointer, llvm::Align align, const Attachments *attachments) {
  return add(
      {.op = Op::Load, .detail = llvm::Log2(align), .type = type, .location = location, .attachments = attachments},
      pointer);
}

void Builder::store(Value value, Value pointer, llvm::Align align, const Attachments *attachments) {
  add({.op = Op::Store, .detail = llvm::Log2(align), .location = location, .attachments = attachments},
      {value, pointer});
}

Value Builder::slot(Type *type, llvm::Align align, Type *pointerType) {
  return add({.op = Op::Slot, .detail = llvm::Log2(align), .type = pointerType, .payload = type},
             context().integer(APInt(32, 1)));
}

void Builder::transfer(llvm::Intrinsic::ID id, Aligned to, Aligned from, Value length) {
  llvm::AttributeList attributes;
  SmallVector<Type *, 3> overloads;
  for (auto [position, end] : {std::pair(0U, to), std::pair(1U, from)}) {
    if (!draft.typeOf(end.pointer)->isPointerTy())
      continue;
    overloads.push_back(draft.typeOf(end.pointer));
    attributes = attributes.addParamAttribute(context().llvm(), position,
                                              llvm::Attribute::getWithAlignment(context().llvm(), end.align));
  }
  overloads.push_back(draft.typeOf(length));
  intrinsic(id, overloads, {to.pointer, from.pointer, length, context().boolean(false)}, attributes);
}

Value Builder::intrinsic(llvm::Intrinsic::ID id, ArrayRef<Type *> overloads, ArrayRef<Value> given,
                         llvm::AttributeList attributes) {
  return callFunction(*llvm::Intrinsic::getOrInsertDeclaration(&context().module, id, overloads), given, attributes);
}

Value Builder::callFunction(llvm::Function &callee, ArrayRef<Value> given, llvm::AttributeList attributes) {
  SmallVector<Value, 4> operands(given);
  operands.push_back(context().constant(&callee));
  const CallShape *shape = context().callShape({callee.getFunctionType(), attributes, callee.getCallingConv(), {}});
  return add({.op = Op::Call, .type = callee.getReturnType(), .payload = shape, .location = location}, operands);
}

} // namespace weir
