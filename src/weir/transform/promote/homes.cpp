#include "weir/transform/promote/homes.h"

#include "weir/builder/bytes.h"
#include "weir/graph/call.h"
#include "weir/graph/describe.h"

namespace weir {

using Fate = Piece::Fate;

/// Where one end of a copy or fill is, from some byte on: in a variable, in memory, or nowhere.
struct Homes::Spot {
  Home *home = nullptr;
  uint64_t offset = 0;
  Value pointer = {};
  llvm::Align align = {};
  uint64_t room = ~uint64_t(0); ///< Bytes until the piece ends.

  bool is(Fate fate) const { return (home ? home->fate : Fate::Memory) == fate; }
};

Homes::Homes(const Graph &source, Builder &builder, const PromotionPlan &plan)
    : source(source), builder(builder), plan(plan), homes(plan.pieces.size()) {
  SmallVector<SmallVector<Value, 1>, 8> declarations(homes.size());
  for (Value id : source.codeSize() == source.size() ? NodeRange() : source.all())
    if (std::optional<Position> position = declaredBy(id))
      declarations[position->object].push_back(id);
  for (auto [object, pieces] : llvm::enumerate(plan.pieces))
    for (const Piece &piece : pieces)
      addHome(object, piece, declarations[object]);
}

void Homes::addHome(uint32_t object, const Piece &piece, ArrayRef<Value> declarations) {
  Context &context = builder.context();
  const Node &whole = source[plan.uses.objects[object].id];
  Home &home = homes[object].emplace_back(Home{piece});
  if (piece.fate == Fate::Memory)
    home.slot = builder.slot(llvm::ArrayType::get(Type::getInt8Ty(context.llvm()), piece.end - piece.begin),
                             llvm::commonAlignment(whole.align(), piece.begin), whole.type);
  if (piece.fate != Fate::Value)
    return;
  SmallVector<Draft::Description, 1> descriptions;
  for (Value declaration : declarations)
    if (uint64_t start = declaredBy(declaration)->offset; piece.begin >= start)
      describePiece(context, source[declaration], piece.begin - start, piece.type, descriptions);
  home.variable = builder.addVariable(context.undef(piece.type), descriptions, plan.isEager);
}

std::optional<Position> Homes::declaredBy(Value id) const {
  bool declares =
      source.is(id, Op::Debug) && source[id].record().kind == DebugRecord::Kind::Declare && !source[id].record().isList;
  std::optional<Position> position = declares ? plan.positionOf(source.operand(id, 0)) : std::nullopt;
  return position && position->isExact && position->offset >= 0 ? position : std::nullopt;
}

void Homes::declareRemains(Node declaration, Position position) {
  const DebugRecord &whole = declaration.record();
  for (const Home &home : homes[position.object])
    if (home.slot && std::cmp_greater_equal(home.begin, position.offset))
      if (std::optional<DebugRecord> piece = narrowed(whole, home.begin - position.offset, home.end - home.begin)) {
        declaration.payload = builder.context().keep(*piece);
        builder.add(declaration, home.slot);
      }
}

Value Homes::read(Home &home) {
  if (plan.isEager || home.latestIn != builder.draft.current()) {
    home.latestIn = builder.draft.current();
    home.latest = builder.read(home.variable);
  }
  return home.latest;
}

void Homes::assign(Home &home, Value value) {
  home.latestIn = builder.draft.current();
  home.latest = value;
  builder.assign(home.variable, value);
}

void Homes::write(Home &home, uint64_t offset, Value part, Value condition) {
  bool isWhole = source.storeSize(builder.draft.typeOf(part)) == home.end - home.begin;
  Value whole = insertBytes(builder, isWhole ? builder.context().poison(home.type) : read(home), offset, part);
  assign(home, condition ? builder.select(condition, whole, read(home)) : whole);
}

Homes::Home *Homes::homeAt(uint32_t object, uint64_t offset) {
  return llvm::partition_point(homes[object], [&](const Home &home) { return home.end <= offset; });
}

bool Homes::isUnused(uint32_t object) const {
  return homes[object].size() == 1 && homes[object][0].fate == Fate::Unused;
}

bool Homes::isWholePiece(Position at, Type *type) {
  const Home *home = homeAt(at.object, at.offset);
  return home != homes[at.object].end() && home->fate == Fate::Value && std::cmp_equal(home->begin, at.offset) &&
         home->type == type;
}

Value Homes::load(Position at, Type *type) {
  uint64_t begin = at.offset, end = begin + *source.storeSize(type);
  Home *home = homeAt(at.object, begin);
  if (end <= home->end)
    return extractBytes(builder, read(*home), begin - home->begin, type);
  Value whole = builder.context().zero(type);
  for (uint64_t from = begin; from < end; from = home++->end)
    whole =
        joinBytes(builder, whole, from - begin,
                  extractBytes(builder, read(*home), from - home->begin, integerOf(std::min(end, home->end) - from)));
  return whole;
}

void Homes::store(Position at, Value value, Value condition) {
  if (isUnused(at.object))
    return;
  uint64_t begin = at.offset, end = begin + *source.storeSize(builder.draft.typeOf(value));
  Home *home = homeAt(at.object, begin);
  if (end <= home->end)
    return write(*home, begin - home->begin, value, condition);
  for (uint64_t from = begin; from < end; from = home++->end)
    write(*home, from - home->begin,
          extractBytes(builder, value, from - begin, integerOf(std::min(end, home->end) - from)), condition);
}

void Homes::reset(uint32_t object, bool toZero) {
  for (Home &home : homes[object])
    if (home.fate == Fate::Value)
      assign(home, toZero ? builder.context().zero(home.type) : builder.context().undef(home.type));
}

void Homes::copyMarker(Value marker, uint32_t object) {
  for (Home &home : homes[object])
    if (home.fate == Fate::Memory)
      builder.add(source[marker], {home.slot, source.operands(marker).back()});
}

Homes::Spot Homes::spotOf(Value call, unsigned argument, const End &end, uint64_t done) {
  if (!end.position)
    return {.pointer = builder.offset(end.value, int64_t(done)),
            .align =
                llvm::commonAlignment(source[call].call().attributes.getParamAlignment(argument).valueOrOne(), done)};
  uint64_t at = end.position->offset + done;
  Home *home = homeAt(end.position->object, at);
  Spot spot{.home = home, .offset = at - home->begin, .room = home->end - at};
  if (home->slot) {
    spot.pointer = builder.offset(home->slot, int64_t(spot.offset));
    spot.align = llvm::commonAlignment(builder.draft[home->slot].align(), spot.offset);
  }
  return spot;
}

void Homes::transfer(Value call, End target, End origin) {
  if (target.position && isUnused(target.position->object))
    return;
  bool fills = CallView(source, call).isFill();
  uint64_t length = source.integer(source.operand(call, 2))->getZExtValue();
  for (uint64_t done = 0, bytes = 0; done < length; done += bytes) {
    Spot to = spotOf(call, 0, target, done), from = fills ? Spot() : spotOf(call, 1, origin, done);
    bytes = std::min({length - done, to.room, from.room});
    if (to.is(Fate::Unused) || from.is(Fate::Unused))
      continue;
    if (to.is(Fate::Memory) && from.is(Fate::Memory)) {
      builder.transfer(CallView(source, call).intrinsic(), {to.pointer, to.align},
                       {fills ? origin.value : from.pointer, from.align},
                       builder.context().integer(source.typeOf(source.operand(call, 2)), int64_t(bytes)));
      continue;
    }
    Type *type = integerOf(bytes);
    for (const Spot &spot : {from, to})
      if (spot.is(Fate::Value) && spot.home->end - spot.home->begin == bytes)
        type = spot.home->type;
    Value value = fills                  ? repeatByte(builder, origin.value, type)
                  : from.is(Fate::Value) ? extractBytes(builder, read(*from.home), from.offset, type)
                                         : builder.load(type, from.pointer, from.align, tagsFor(call, done, bytes));
    if (to.is(Fate::Value))
      write(*to.home, to.offset, value);
    else
      builder.store(value, to.pointer, to.align, tagsFor(call, done, bytes));
  }
}

/// The type tag of the field that a copy's `!tbaa.struct` has at exactly these bytes.
const Attachments *Homes::tagsFor(Value call, uint64_t offset, uint64_t bytes) const {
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

} // namespace weir
