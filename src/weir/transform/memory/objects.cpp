// Objects that never escape. One whose contents reach nothing observable disappears, with its stores,
// reallocations and frees; it is taken to have been allocated successfully. A small one on the heap, of
// which one instance is in use at a time, becomes a slot.
#include "weir/analysis/allocation.h"
#include "weir/analysis/pointer_use.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/call.h"
#include "weir/graph/effects.h"
#include "weir/transform/passes.h"

namespace weir {
namespace {

using Set = PointsTo::Set;
using Kind = Allocation::Kind;

constexpr uint64_t maxSlotBytes = 256, maxFrameGrowth = 1024;
/// A function that may recurse takes only a few words, and only if they will become values.
constexpr uint64_t maxFrameGrowthInRecursion = 32;
constexpr llvm::Align slotAlignment = llvm::Align::Constant<Allocation::maxAlignment>();

class ObjectFates {
public:
  ObjectFates(const Graph &graph, Workspace &workspace)
      : pointsTo(graph, workspace.analyses.tags), graph(graph), isLive(graph.size(), false) {
    Set candidates = (PointsTo::bitOf(pointsTo.objects().size()) - 1) & ~pointsTo.escaped;
    if (candidates == 0)
      return;
    markLive();
    dead = candidates & ~observed;
    for (auto [i, object] : llvm::enumerate(pointsTo.objects())) {

      if (Allocation(graph, object).plainBytes.value_or(maxSlotBytes + 1) <= maxSlotBytes)
        stacked |= PointsTo::bitOf(i) & candidates & observed;
    }
    mayRecurse = stacked != 0 && workspace.recursion().of(graph.function()) != Recursion::Kind::None;
    keepThoseThatMustStay();
    limitFrameGrowth();
    keepThoseThatMustStay();
    // They go together, since a pointer may be in several.
    if ((dead | stacked) != 0 && !permitQuietly(graph, "dissolved the private objects of {0}"))
      dead = stacked = 0;
    for (auto [i, object] : llvm::enumerate(pointsTo.objects()))
      if (PointsTo::bitOf(i) & (dead | stacked))
        remark({graph, object},
               PointsTo::bitOf(i) & dead ? "removed {0}: nothing reads that memory" : "replaced {0} by a slot");
  }

  /// The pointer through which a node only changes or releases memory.
  Value changedBy(Value id) const {
    if (graph.is(id, Op::Store))
      return graph.operand(id, 1);
    if (!has(graph[id].op, trait::Calls))
      return {};
    CallView call(graph, id);
    return call.isPlainTransfer() || call.isLifetimeMarker() ? call.arguments()[0] : Allocation(graph, id).released;
  }

  PointsTo pointsTo;
  Set dead = 0, stacked = 0;

private:
  void mark(Value value) {
    if (value.isNode() && !std::exchange(isLive[value], true))
      work.push_back(value);
  }

  void markLive() {
    SmallVector<Value, 32> waiting;
    for (Value id : graph.all()) {
      const Node &node = graph[id];
      if (changedBy(id))
        waiting.push_back(id);
      else if (has(node.op, trait::Gamma) || (!has(node.op, trait::Label) && (node.effects & effect::Observable)))
        mark(id);
    }
    observed = pointsTo.escaped;
    for (Set before = 0; before != observed;) {
      before = observed;
      for (Value id : waiting)
        if ((pointsTo[changedBy(id)] & observed) != 0 || (graph[id].hasValue() && (pointsTo[id] & observed) != 0))
          markChange(id);
      while (!work.empty())
        visit(work.pop_back_val());
    }
  }

  /// A change that stays keeps all that it may change, and a copy reads its source.
  void markChange(Value id) {
    observed |= pointsTo[changedBy(id)] | (graph[id].hasValue() ? pointsTo[id] : 0);
    if (graph.is(id, Op::Call) && CallView(graph, id).isCopy())
      observed |= pointsTo[graph.operand(id, 1)];
    for (Value operand : graph.operands(id))
      mark(operand);
  }

  void visit(Value id) {
    Op op = graph[id].op;
    ArrayRef<Value> in = graph.operands(id);
    if (changedBy(id))
      return;
    bool looksInside = op == Op::Load || has(op, trait::Calls) ||
                       (op == Op::ICmp && !(graph.isZero(in[1]) && llvm::CmpInst::isEquality(graph[id].predicate())));
    for (Value operand : in) {
      mark(operand);
      if (looksInside && operand.isNode())
        observed |= pointsTo[operand];
    }
  }

  void limitFrameGrowth() {
    uint64_t room = mayRecurse ? maxFrameGrowthInRecursion : maxFrameGrowth;
    for (auto [i, object] : llvm::enumerate(pointsTo.objects())) {
      uint64_t bytes = stacked & PointsTo::bitOf(i) ? Allocation(graph, object).plainBytes.value_or(0) : 0;
      if (bytes > room)
        stacked &= ~PointsTo::bitOf(i);
      else
        room -= bytes;
    }
  }

  /// The objects that a pointer may be in, unless an access through it is as good in a slot.
  Set accessedBadly(Value pointer, llvm::MaybeAlign align) const {
    bool staysInMemory = mayRecurse && !graph.addressOf(pointer).isExact;
    return pointer.isNode() && (staysInMemory || align.valueOrOne() > slotAlignment) ? pointsTo[pointer] : 0;
  }

  /// The objects that are large enough to need more alignment. A program may have given `new` that.
  Set mayBeOveraligned() const {
    Set objects = 0;
    for (auto [i, object] : llvm::enumerate(pointsTo.objects()))
      if (Allocation allocation(graph, object);
          allocation.isReplaceable && allocation.plainBytes.value_or(0) % (2 * Allocation::maxAlignment) == 0)
        objects |= PointsTo::bitOf(i);
    return objects;
  }

  void keepThoseThatMustStay() {
    for (Set before = 0; before != stacked;) {
      before = stacked;
      for (Value id : graph.all())
        if (Set used = usedBadly(id))
          stacked &= ~used;
    }
  }

  /// The heap objects that this node would not allow to be slots.
  Set usedBadly(Value id) const {
    const Node &node = graph[id];
    Set bad = 0;
    if (node.op == Op::Load || node.op == Op::Store) {
      bad = accessedBadly(graph.operands(id).back(), node.align());
      // In memory, an address could outlive its iteration unseen.
      if (Value value = graph.operand(id, 0); node.op == Op::Store && value.isNode())
        bad |= pointsTo[value];
    } else if (node.op == Op::Port && graph.is(graph.runOf(id), Op::Theta)) {
      for (auto [i, object] : llvm::enumerate(pointsTo.objects()))
        if (graph.region(graph.runOf(id)).contains(object))
          bad |= PointsTo::bitOf(i) & pointsTo[id];
    } else if (has(node.op, trait::Calls)) {
      Allocation allocation(graph, id);
      if (allocation.kind == Kind::Free && (pointsTo[allocation.released] & ~stacked) == 0)
        return 0;
      CallView call(graph, id);

      bool mayFree = node.isMustTail() || !(call.has(llvm::Attribute::NoFree) || call.memory().onlyReadsMemory());
      for (auto [position, argument] : llvm::enumerate(call.arguments())) {
        Set objects = argument.isNode() ? pointsTo[argument] : 0;
        if (objects != 0 && PointerUse(graph, id, position).isAccess())
          bad |= accessedBadly(argument, node.call().attributes.getParamAlignment(position));
        else if (objects != 0)
          bad |= mayFree || mayRecurse ? objects : objects & mayBeOveraligned();
      }
    }
    return bad;
  }

  const Graph &graph;
  NodeMap<bool> isLive;
  SmallVector<Value, 32> work;
  Set observed = 0;
  bool mayRecurse = false;
};

class Dissolver final : public Rewriter {
public:
  Dissolver(const Graph &source, Builder &builder, const ObjectFates &plan) : Rewriter(source, builder), plan(plan) {}

private:
  bool isWithin(Value pointer, Set objects) const {
    return pointer && plan.pointsTo[pointer] != 0 && (plan.pointsTo[pointer] & ~objects) == 0;
  }

  void visit(Value id) override {
    if (!source.is(id, Op::Store) || !isWithin(plan.changedBy(id), plan.dead))
      Rewriter::visit(id);
  }

  Node adapt(Value id) override {
    Node node = source[id];
    // `tail` promises that the callee sees no slot.
    if (node.op == Op::Call && plan.stacked != 0 && node.tailKind() == llvm::CallInst::TCK_Tail)
      node.detail = llvm::CallInst::TCK_None;
    // All iterations of a loop share a slot, so its accesses are no longer parallel.
    auto isStacked = [&](Value operand) { return operand.isNode() && (plan.pointsTo[operand] & plan.stacked) != 0; };
    if (node.attachments && llvm::any_of(source.operands(id), isStacked))
      node.attachments = builder.context().filter(node.attachments, [](unsigned kind) {
        return kind != llvm::LLVMContext::MD_access_group && kind != llvm::LLVMContext::MD_mem_parallel_loop_access;
      });
    return node;
  }

  Value addCall(Value site, const Node &call, ArrayRef<Value> operands, const Builder::Unwind *unwind) override {
    Context &context = builder.context();
    Allocation allocation(source, site);
    Value result = source.resultOf(site);
    bool allocates = allocation.kind == Kind::Allocate || allocation.kind == Kind::Reallocate;
    if (!result && allocates)
      return allocation.kind == Kind::Allocate ? Value() : builder.call(call, operands, unwind);
    if (allocates && isWithin(result, plan.dead | plan.stacked)) {
      uint64_t bytes = isWithin(result, plan.stacked) ? *allocation.plainBytes : 0;
      Value slot = builder.slot(llvm::ArrayType::get(Type::getInt8Ty(context.llvm()), std::max<uint64_t>(bytes, 1)),
                                slotAlignment, call.type);
      builder.location = call.location;
      // Each instance starts without contents, and without a type.
      if (bytes != 0)
        builder.intrinsic(llvm::Intrinsic::lifetime_start, call.type, slot);
      if (allocation.isZeroed && bytes != 0)
        builder.transfer(llvm::Intrinsic::memset, {slot, slotAlignment}, {context.integer(APInt(8, 0)), {}},
                         context.integer(source.layout().getIndexType(call.type), int64_t(bytes)));
      return slot;
    }
    if (!allocates && isWithin(plan.changedBy(site), plan.dead | (allocation.kind == Kind::Free ? plan.stacked : 0)))
      return {};
    return builder.call(call, operands, unwind);
  }

  const ObjectFates &plan;
};

} // namespace

Progress passes::objects(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  auto allocates = [&](Value id) {
    return graph.is(id, Op::Slot) || Allocation(graph, id).kind == Kind::Allocate ||
           Allocation(graph, id).kind == Kind::Reallocate;
  };
  // A slot could not stand for an object in another address space.
  auto allocatesElsewhere = [&](Value id) {
    Type *type = graph[id].type;
    return type && type->isPointerTy() && type->getPointerAddressSpace() != 0 && allocates(id);
  };
  if (llvm::none_of(graph.all(), allocates) || llvm::any_of(graph.all(), allocatesElsewhere) ||
      workspace.isChecked(graph.function()) || graph.layout().getAllocaAddrSpace() != 0)
    return Progress::None;
  ObjectFates plan(graph, workspace);
  if ((plan.dead | plan.stacked) == 0)
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Dissolver(graph, builder, plan).rewrite());
  return Progress::Open;
}

} // namespace weir
