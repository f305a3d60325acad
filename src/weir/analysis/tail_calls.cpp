#include "weir/analysis/tail_calls.h"

#include "weir/analysis/lifetimes.h"
#include "weir/analysis/predicates.h"
#include "weir/graph/effects.h"
#include "weir/graph/fields.h"
#include "weir/graph/permissions.h"

namespace weir {

using llvm::Attribute;
namespace Intrinsic = llvm::Intrinsic;

/// How many nodes the way to the return may have, and how many bits a result that is followed piece by piece.
static constexpr unsigned maxNodes = 128, maxBits = 512;

llvm::Constant *Accumulation::identity(Type *type) const {
  return op == Op::Call ? llvm::ConstantExpr::getIntrinsicIdentity(intrinsic, type)
                        : llvm::ConstantExpr::getBinOpIdentity(opcodeOf(op), type);
}

static uint64_t bitsIn(const llvm::DataLayout &layout, Type *type);

static uint64_t bitsBefore(const llvm::DataLayout &layout, Type *aggregate, uint64_t field) {
  uint64_t bits = 0;
  for (unsigned i = 0; i < std::min<uint64_t>(field, maxBits + 1); ++i)
    bits += bitsIn(layout, fieldType(aggregate, i));
  return field > maxBits ? maxBits + 1 : bits;
}

/// The bits of a value, with the fields of an aggregate laid end to end. More than `maxBits` if that cannot be told.
static uint64_t bitsIn(const llvm::DataLayout &layout, Type *type) {
  if (type->isAggregateType())
    return bitsBefore(layout, type, fieldCount(type));
  return type->isSingleValueType() && type->isSized() && !type->isScalableTy()
             ? layout.getTypeSizeInBits(type).getFixedValue()
             : maxBits + 1;
}

/// Follows a call's result to the return.
class TailCalls::Tracer {
public:
  Tracer(TailCalls &owner, Value call) : owner(owner), graph(owner.graph), tail{call} {
    if (graph[call].hasValue())
      dependents[call].bits = Bits{APInt::getLowBitsSet(maxBits, std::min<uint64_t>(bitsOf(call), maxBits)), 0};
  }

  std::optional<TailCall> run() {
    Value node = tail.call.next();
    for (unsigned count = 0; count < maxNodes && !graph.is(node, Op::Return); ++count) {
      node = graph.skipRecords(node);
      node = graph.is(node, Op::Return) ? node : pass(node);
      if (!node)
        return std::nullopt;
    }
    if (!graph.is(node, Op::Return))
      return std::nullopt;
    return graph.operands(node).empty() ? tail : classify(resolve(graph.operand(node, 0)));
  }

private:
  /// Some bits of the result, moved up by `shift`. The value's other bits are zero or undefined.
  struct Bits {
    APInt mask;
    int64_t shift;
  };
  /// What a value that depends on the result is. If neither, nothing of use.
  struct Dependent {
    std::optional<Bits> bits;
    std::optional<Accumulation> accumulation;
  };

  uint64_t bitsOf(Value value) const { return bitsIn(graph.layout(), graph.typeOf(value)); }
  Value resolve(Value value) const { return way.resolve(value); }
  bool depends(Value value) const { return dependents.contains(resolve(value)); }

  /// Returns the node to go on with, or nothing if the call is no tail call.
  Value pass(Value id) {
    const Node &node = graph[id];
    if (node.op == Op::Exit || node.op == Op::If || node.op == Op::Switch)
      return enter(way.follow(id));
    if (node.op == Op::FrameJoin || (node.op == Op::Call && CallView(graph, id).intrinsic() == Intrinsic::lifetime_end))
      return id.next();
    if (has(node.op, trait::Label | trait::Gamma | trait::End) || (node.effects & effect::Successor))
      return {};
    if (llvm::any_of(graph.operands(id), [&](Value operand) { return depends(operand); })) {
      Dependent dependent{bitsFrom(id), accumulationIn(id)};
      dependents[id] = dependent;
      if (dependent.accumulation)
        tail.steps.push_back({id, {}, /*isAccumulation=*/true});
    } else if (owner.mayPrecede(id, tail.call)) {
      tail.steps.push_back({id, {}, /*isAccumulation=*/false});
    } else {
      dependents[id] = {};
    }
    return id.next();
  }

  Value enter(Value label) {
    if (!label)
      return {};
    for (Value port : graph.outputs(label))
      tail.steps.push_back({port, resolve(port), /*isAccumulation=*/false});
    return graph.outputs(label).last;
  }

  std::optional<TailCall> classify(Value result) {
    tail.result = result;
    const Dependent dependent = dependents.lookup(result);
    bool isWhole = dependent.bits && dependent.bits->shift == 0 && dependent.bits->mask.popcount() == bitsOf(result);
    if (result == tail.call)
      tail.use = TailCall::Use::Returned;
    else if (!depends(result))
      tail.use = TailCall::Use::Ignored;
    else if (isWhole && graph.typeOf(result) == graph[tail.call].type)
      tail.use = TailCall::Use::Reassembled;
    else if (dependent.accumulation)
      tail.use = TailCall::Use::Accumulated;
    else
      return std::nullopt;
    tail.accumulation = tail.use == TailCall::Use::Accumulated ? dependent.accumulation : std::nullopt;
    return tail;
  }

  /// The operation by which a node combines the result, or what has been accumulated so far, with another value.
  std::optional<Accumulation> accumulationIn(Value id) const {
    const Node &node = graph[id];
    ArrayRef<Value> in = graph.operands(id);
    if (in.size() < 2 || depends(in[0]) == depends(in[1]))
      return std::nullopt;
    std::optional<Accumulation> own;

    if (has(node.op, trait::Associates) ||
        ((node.op == Op::FAdd || node.op == Op::FMul) && (node.flags & flag::reorderable) == flag::reorderable))
      own = {node.op};
    else if (node.op == Op::Sub && depends(in[0]))
      own = {Op::Add};
    else if (node.op == Op::Shl && depends(in[0]))
      own = {Op::Mul};
    else if (node.op == Op::Call &&
             llvm::is_contained({Intrinsic::smin, Intrinsic::smax, Intrinsic::umin, Intrinsic::umax},
                                CallView(graph, id).intrinsic()))
      own = {Op::Call, CallView(graph, id).intrinsic()};
    Value sofar = resolve(in[depends(in[0]) ? 0 : 1]);
    return sofar == tail.call || dependents.lookup(sofar).accumulation == own ? own : std::nullopt;
  }

  /// Where the field or lane that a node extracts or inserts starts.
  std::optional<uint64_t> startOfPart(Value id) const {
    Type *whole = graph.typeOf(graph.operand(id, 0));
    if (whole->isAggregateType())
      return bitsBefore(graph.layout(), whole, graph[id].detail);
    const APInt *lane = whole->isVectorTy() ? graph.integer(graph.operands(id).back()) : nullptr;
    return lane && lane->ult(maxBits)
               ? std::optional(lane->getZExtValue() * bitsIn(graph.layout(), whole->getScalarType()))
               : std::nullopt;
  }

  /// The bits that are within the first `width` of a value once it is moved up by a distance.
  static Bits moved(const Bits &bits, int64_t distance, uint64_t width) {
    int64_t shift = bits.shift + distance;
    auto clamp = [](int64_t position) { return unsigned(std::clamp<int64_t>(position, 0, maxBits)); };
    return {bits.mask & APInt::getBitsSet(maxBits, clamp(-shift), clamp(int64_t(width) - shift)), shift};
  }

  static std::optional<Bits> joined(const std::optional<Bits> &a, const std::optional<Bits> &b) {
    if (!a || !b || a->mask.isZero() || b->mask.isZero())
      return !a || !b ? std::nullopt : a->mask.isZero() ? b : a;
    return a->shift == b->shift ? std::optional(Bits{a->mask | b->mask, a->shift}) : std::nullopt;
  }

  std::optional<Bits> bitsAt(Value value) const {
    value = resolve(value);
    if (graph.constant<llvm::UndefValue>(value) || graph.isZero(value))
      return Bits{APInt::getZero(maxBits), 0};
    return bitsOf(value) <= maxBits ? dependents.lookup(value).bits : std::nullopt;
  }

  std::optional<Bits> bitsFrom(Value id) const {
    const Node &node = graph[id];
    ArrayRef<Value> in = graph.operands(id);
    std::optional<Bits> first = bitsAt(in[0]);
    if (!first || !node.hasValue() || bitsOf(id) > maxBits)
      return std::nullopt;
    uint64_t width = bitsOf(id);
    bool isScalar = !node.type->isVectorTy() && !graph.typeOf(in[0])->isVectorTy();
    const APInt *number = in.size() == 2 ? graph.integer(in[1]) : nullptr;
    switch (node.op) {
    case Op::Trunc:
    case Op::ZExt:
    case Op::BitCast:
    case Op::PtrToInt:
    case Op::IntToPtr:
    case Op::Freeze:
      return isScalar || node.op == Op::Freeze ? std::optional(moved(*first, 0, width)) : std::nullopt;
    case Op::Shl:
    case Op::LShr:
      if (!number || number->uge(width))
        return std::nullopt;
      return moved(*first, (node.op == Op::Shl ? 1 : -1) * int64_t(number->getZExtValue()), width);
    case Op::And:
      if (!number || !number->isShiftedMask())
        return std::nullopt;
      return moved(moved(*first, -int64_t(number->countr_zero()), number->popcount()), number->countr_zero(), width);
    case Op::Or:
      return joined(first, bitsAt(in[1]));
    case Op::ExtractValue:
    case Op::ExtractElement:
      if (std::optional<uint64_t> start = startOfPart(id))
        return moved(*first, -int64_t(*start), width);
      return std::nullopt;
    case Op::InsertValue:
    case Op::InsertElement: {
      std::optional<uint64_t> start = startOfPart(id);
      std::optional<Bits> part = bitsAt(in[1]);
      if (!start || !part)
        return std::nullopt;
      first->mask &= ~moved(*first, -int64_t(*start), bitsOf(in[1])).mask;
      return joined(first, moved(*part, int64_t(*start), width));
    }
    default:
      return std::nullopt;
    }
  }

  TailCalls &owner;
  const Graph &graph;
  TailCall tail;
  Way way{graph};
  llvm::SmallDenseMap<Value, Dependent, 4> dependents;
};

bool TailCalls::hasPlainFrame(const Graph &graph) {
  const llvm::Function &function = graph.function();
  auto isInFrame = [](const llvm::Argument &each) {
    return each.hasPassPointeeByValueCopyAttr() || each.hasSwiftErrorAttr();
  };
  if (function.isVarArg() || function.getFnAttribute("disable-tail-calls").getValueAsBool() ||
      llvm::any_of(function.args(), isInFrame))
    return false;
  return llvm::none_of(graph.all(), [&](Value id) {
    Op op = graph[id].op;
    return (graph[id].effects & effect::Frame) && !has(op, trait::Label) && op != Op::Slot && op != Op::FrameSplit &&
           op != Op::FrameJoin;
  });
}

std::optional<TailCall> TailCalls::trace(Value call) {
  if (!graph.is(call, Op::Call) || graph[call].tailKind() == llvm::CallInst::TCK_NoTail ||
      CallView(graph, call).hasBundles())
    return std::nullopt;
  return Tracer(*this, call).run();
}

bool TailCalls::mayPrecede(Value node, Value call) {
  Effects effects = graph[node].effects;
  if (!allows(graph, node, may::Move | may::Copy))
    return false;
  // The call's own effects may be from before its callee's attributes were inferred.
  CallView view(graph, call);
  if ((effects & effect::Reads) && !view.memory().onlyReadsMemory() &&
      (!graph.is(node, Op::Load) || Memory::of(graph, analyses).aliases().mayClobber(call, Access::of(graph, node))))
    return false;
  if (!(effects & effect::Guarded) || (view.has(Attribute::WillReturn) && view.has(Attribute::NoUnwind)))
    return true;
  return llvm::all_of(graph.operands(node), [&](Value operand) { return graph.isInScope(operand, call); }) &&
         guards.isSafeAt(node, call);
}

bool TailCalls::needsSlots(Value call) {
  if (graph.slots().empty())
    return false;
  const auto &uses = graph.analysis<PointerUses>();
  const auto &lifetimes = graph.analysis<Lifetimes>();
  if (!capturedSlots)
    capturedSlots.emplace(llvm::make_filter_range(graph.slots(), [&](Value slot) { return uses[slot].isCaptured(); }));
  return llvm::any_of(graph.operands(call), [&](Value operand) { return graph.is(uses.rootOf(operand), Op::Slot); }) ||
         llvm::any_of(*capturedSlots, [&](Value slot) { return lifetimes.mayBeAlive(slot, call); });
}

} // namespace weir
