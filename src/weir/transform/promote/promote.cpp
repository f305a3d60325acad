// Turns slots into values. Each piece of the plan becomes a variable of the draft; sealing makes the ports.
#include "weir/builder/bytes.h"
#include "weir/builder/rewriter.h"
#include "weir/graph/call.h"
#include "weir/graph/describe.h"
#include "weir/transform/passes.h"
#include "weir/transform/promote/plan.h"

namespace weir {
namespace {

using Fate = Piece::Fate;
using Position = PromotionPlan::Position;

class Promoter final : public Rewriter {
public:
  Promoter(const Graph &source, Builder &builder, const PromotionPlan &plan)
      : Rewriter(source, builder), plan(plan), homes(plan.pieces.size()), declarations(plan.pieces.size()) {
    for (Value node : source.all())
      if (const Position *position = declaredBy(node))
        declarations[position->slot].push_back(node);
  }

private:
  /// What stands for a piece.
  struct Home : Piece {
    Variable variable = {};
    Value slot = {};
    Value latest = {}; ///< The variable's value at the end of `latestIn` so far.
    BlockId latestIn = noIndex;
  };

  /// Where one end of a copy or fill is, from some byte on: in a variable, in memory, or nowhere.
  struct Spot {
    Home *home = nullptr;
    uint64_t offset = 0;
    Value pointer = {};
    llvm::Align align = {};
    uint64_t room = ~uint64_t(0); ///< Bytes until the piece ends.

    bool is(Fate fate) const { return (home ? home->fate : Fate::Memory) == fate; }
  };

  const Position *declaredBy(Value node) const {
    bool declares = source.is(node, Op::Debug) && source[node].record().kind == DebugRecord::Kind::Declare &&
                    !source[node].record().isList;
    const Position *position = declares ? plan.positionOf(source.operand(node, 0)) : nullptr;
    return position && position->isExact && position->offset >= 0 ? position : nullptr;
  }

  void visit(Value id) override {
    const Node &node = source[id];
    ArrayRef<Value> in = source.operands(id);
    builder.location = node.location;
    if (const Position *position = plan.positionOf(id)) {
      if (node.op == Op::Slot)
        makeHomes(node, position->slot);
    } else if (const Position *declared = declaredBy(id)) {
      declareRemains(node, *declared);
    } else if (node.op == Op::Load && plan.positionOf(in[0])) {
      define(id, load(*plan.positionOf(in[0]), node.type));
    } else if (node.op == Op::Store && plan.positionOf(in[1])) {
      store(*plan.positionOf(in[1]), map(in[0]));
    } else if (node.op == Op::Call && llvm::any_of(in, [&](Value operand) { return plan.positionOf(operand); })) {
      if (CallView(source, id).isLifetimeMarker())
        markLifetime(id);
      else
        transfer(id);
    } else {
      Rewriter::visit(id);
    }
  }

  void makeHomes(const Node &slot, uint32_t index) {
    Context &context = builder.context();
    for (const Piece &piece : plan.pieces[index]) {
      Home &home = homes[index].emplace_back(Home{piece});
      if (piece.fate == Fate::Memory)
        home.slot = builder.slot(llvm::ArrayType::get(Type::getInt8Ty(context.llvm()), piece.end - piece.begin),
                                 llvm::commonAlignment(slot.align(), piece.begin), slot.type);
      if (piece.fate != Fate::Value)
        continue;
      SmallVector<Draft::Description, 1> descriptions;
      for (Value declaration : declarations[index])
        if (uint64_t start = declaredBy(declaration)->offset; piece.begin >= start)
          describePiece(context, source[declaration], piece.begin - start, piece.type, descriptions);
      home.variable = builder.draft.addVariable(context.undef(piece.type), descriptions);
    }
  }

  void declareRemains(Node declaration, const Position &position) {
    const DebugRecord &whole = declaration.record();
    for (const Home &home : homes[position.slot])
      if (home.slot && std::cmp_greater_equal(home.begin, position.offset))
        if (std::optional<DebugRecord> piece = narrowed(whole, home.begin - position.offset, home.end - home.begin)) {
          declaration.payload = builder.context().keep(*piece);
          builder.add(declaration, home.slot);
        }
  }

  Value read(Home &home) {
    return home.latestIn == builder.draft.current() ? home.latest : remember(home, builder.draft.read(home.variable));
  }
  Value remember(Home &home, Value value) const {
    home.latestIn = builder.draft.current();
    return home.latest = value;
  }
  void write(Home &home, uint64_t offset, Value part) {
    bool isWhole = source.storeSize(builder.draft.typeOf(part)) == home.end - home.begin;
    Value whole = insertBytes(builder, isWhole ? builder.context().poison(home.type) : read(home), offset, part);
    builder.draft.assign(home.variable, remember(home, whole));
  }

  Home *homeAt(uint32_t slot, uint64_t offset) {
    return llvm::partition_point(homes[slot], [&](const Home &home) { return home.end <= offset; });
  }
  Type *integerOf(uint64_t bytes) const { return Type::getIntNTy(builder.context().llvm(), bytes * 8); }

  /// An access lies within one piece, or is an integer that spans several.
  Value load(const Position &at, Type *type) {
    uint64_t begin = at.offset, end = begin + *source.storeSize(type);
    Home *home = homeAt(at.slot, begin);
    if (end <= home->end)
      return extractBytes(builder, read(*home), begin - home->begin, type);
    Value whole = builder.context().zero(type);
    for (uint64_t from = begin; from < end; from = home++->end)
      whole =
          joinBytes(builder, whole, from - begin,
                    extractBytes(builder, read(*home), from - home->begin, integerOf(std::min(end, home->end) - from)));
    return whole;
  }

  void store(const Position &at, Value value) {
    if (homes[at.slot][0].fate == Fate::Unused && homes[at.slot].size() == 1)
      return;
    uint64_t begin = at.offset, end = begin + *source.storeSize(builder.draft.typeOf(value));
    Home *home = homeAt(at.slot, begin);
    if (end <= home->end)
      return write(*home, begin - home->begin, value);
    for (uint64_t from = begin; from < end; from = home++->end)
      write(*home, from - home->begin,
            extractBytes(builder, value, from - begin, integerOf(std::min(end, home->end) - from)));
  }

  void markLifetime(Value marker) {
    bool starts = CallView(source, marker).intrinsic() == llvm::Intrinsic::lifetime_start;
    for (Home &home : homes[plan.positionOf(source.operand(marker, 0))->slot]) {
      if (home.fate == Fate::Memory)
        builder.add(source[marker], {home.slot, source.operands(marker).back()});
      else if (home.fate == Fate::Value && starts)
        builder.draft.assign(home.variable, remember(home, builder.context().undef(home.type)));
    }
  }

  Spot spotOf(Value call, unsigned argument, uint64_t done) {
    Value pointer = source.operand(call, argument);
    const Position *at = plan.positionOf(pointer);
    if (!at)
      return {.pointer = builder.offset(map(pointer), int64_t(done)),
              .align =
                  llvm::commonAlignment(source[call].call().attributes.getParamAlignment(argument).valueOrOne(), done)};
    Home *home = homeAt(at->slot, at->offset + done);
    Spot spot{.home = home, .offset = at->offset + done - home->begin, .room = home->end - at->offset - done};
    if (home->slot) {
      spot.pointer = builder.offset(home->slot, int64_t(spot.offset));
      spot.align = llvm::commonAlignment(builder.draft[home->slot].align(), spot.offset);
    }
    return spot;
  }

  /// Splits a copy or a fill wherever a piece of either end does.
  void transfer(Value call) {
    const Position *target = plan.positionOf(source.operand(call, 0));
    if (target && homes[target->slot].size() == 1 && homes[target->slot][0].fate == Fate::Unused)
      return;
    bool fills = CallView(source, call).isFill();
    uint64_t length = source.integer(source.operand(call, 2))->getZExtValue();
    for (uint64_t done = 0, bytes = 0; done < length; done += bytes) {
      Spot to = spotOf(call, 0, done), from = fills ? Spot() : spotOf(call, 1, done);
      bytes = std::min({length - done, to.room, from.room});
      if (to.is(Fate::Unused) || from.is(Fate::Unused))
        continue;
      if (to.is(Fate::Memory) && from.is(Fate::Memory)) {
        builder.transfer(CallView(source, call).intrinsic(), {to.pointer, to.align},
                         {fills ? map(source.operand(call, 1)) : from.pointer, from.align},
                         builder.context().integer(source.typeOf(source.operand(call, 2)), int64_t(bytes)));
        continue;
      }
      Type *type = integerOf(bytes);
      for (const Spot &spot : {from, to})
        if (spot.is(Fate::Value) && spot.home->end - spot.home->begin == bytes)
          type = spot.home->type;
      Value value = fills                  ? repeatByte(builder, map(source.operand(call, 1)), type)
                    : from.is(Fate::Value) ? extractBytes(builder, read(*from.home), from.offset, type)
                                           : builder.load(type, from.pointer, from.align, tagsFor(call, done, bytes));
      if (to.is(Fate::Value))
        write(*to.home, to.offset, value);
      else
        builder.store(value, to.pointer, to.align, tagsFor(call, done, bytes));
    }
  }

  /// The type tag of the field that a copy's `!tbaa.struct` has at exactly these bytes.
  const Attachments *tagsFor(Value call, uint64_t offset, uint64_t bytes) const {
    llvm::MDNode *fields = source[call].metadata(llvm::LLVMContext::MD_tbaa_struct);
    auto number = [&](unsigned i) {
      return llvm::mdconst::extract<llvm::ConstantInt>(fields->getOperand(i))->getZExtValue();
    };
    for (unsigned i = 0; fields && i + 2 < fields->getNumOperands(); i += 3)
      if (number(i) == offset && number(i + 1) == bytes)
        return builder.context().with(nullptr, llvm::LLVMContext::MD_tbaa,
                                      dyn_cast_if_present<llvm::MDNode>(fields->getOperand(i + 2)));
    return nullptr;
  }

  const PromotionPlan &plan;
  SmallVector<SmallVector<Home, 1>, 8> homes;
  SmallVector<SmallVector<Value, 1>, 8> declarations;
};

} // namespace

Progress passes::promote(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (graph.slots().empty())
    return Progress::None;
  PromotionPlan plan(graph);
  if (plan.isEmpty)
    return Progress::None;
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Promoter(graph, builder, plan).rewrite());
  return Progress::Open;
}

} // namespace weir
