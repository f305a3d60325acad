// Tells the debugger about new ports. Where a pass has copied code, a source variable's records name one copy
// of a value on each path, and none names the port in which the copies meet. A port holds a variable if, on each
// way into its label, the variable's last record names what is passed. Around loops that is assumed until refuted.
#include "weir/graph/seal/seal.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace weir {
namespace {

/// How many of the latest records of each operand are tried.
constexpr size_t maxCandidates = 8;
constexpr int64_t maxStepsPerPort = 512, maxStepsPerNode = 16;

/// A record that gives a variable a value in a place.
struct Mention {
  PlaceId place;
  Value value; ///< Empty if it is not simply one.
  Draft::Description description;
};

llvm::DebugVariable variableOf(const Draft::Description &description) {
  return {cast<llvm::DILocalVariable>(description.record->subject), description.record->expression,
          description.location->getInlinedAt()};
}

/// The mentions before a place. They are in the order of their places.
ArrayRef<Mention> before(ArrayRef<Mention> mentions, PlaceId limit) {
  return {mentions.begin(), llvm::partition_point(mentions, [&](const Mention &each) { return each.place < limit; })};
}

class Describer {
public:
  Describer(const Draft &draft, Layout &layout) : draft(draft), layout(layout), fuel(maxStepsPerNode * draft.size()) {
    for (auto [id, place] : llvm::enumerate(layout.places)) {
      for (Value port : place.ports)
        if (auto found = layout.described.find(port); found != layout.described.end())
          for (const Draft::Description &description : found->second)
            note({PlaceId(id), port, description});
      if (place.block != noIndex)
        for (Value node : draft.blocks[place.block].body)
          if (draft.is(node, Op::Debug) && draft[node].record().kind == DebugRecord::Kind::Value)
            note({PlaceId(id),
                  draft[node].record().isList ? Value() : draft.operand(node, 0),
                  {&draft[node].record(), draft[node].location}});
    }
  }

  void describe(Value port) {
    llvm::SmallDenseSet<llvm::DebugVariable, 8> tried;
    for (auto [source, operand] : llvm::zip(layout.places[layout.placeOf[port]].sources, draft.operands(port)))
      if (auto found = byValue.find(operand); found != byValue.end())
        for (const Mention &mention : before(found->second, source + 1).take_back(maxCandidates))
          if (fuel > 0 && tried.insert(variableOf(mention.description)).second)
            tryDescription(port, mention.description);
  }

private:
  /// That a variable has this value at the end of this place.
  using Claim = std::pair<PlaceId, Value>;

  void note(const Mention &mention) {
    byVariable[variableOf(mention.description)].push_back(mention);
    if (mention.value)
      byValue[mention.value].push_back(mention);
  }

  void tryDescription(Value port, const Draft::Description &description) {
    llvm::DebugVariable variable = variableOf(description);
    if (proved.contains({variable, port}))
      return;
    ArrayRef<Mention> mentions = byVariable.find(variable)->second;
    SmallVector<Value, 4> ports;
    SmallVector<Claim, 16> claims;
    llvm::SmallDenseSet<Claim, 16> seen;
    if (!traceBack({layout.placeOf[port], port}, mentions, claims, ports))
      return;
    for (int64_t steps = 0; !claims.empty(); ++steps, --fuel) {
      auto [place, value] = claims.pop_back_val();
      if (!seen.insert({place, value}).second)
        continue;
      ArrayRef<Mention> earlier = before(mentions, place + 1);
      bool holds = !earlier.empty() && earlier.back().place == place
                       ? agrees(earlier.back(), value, description)
                       : traceBack({place, value}, mentions, claims, ports);
      if (!holds || steps > maxStepsPerPort)
        return;
    }
    for (Value holder : ports)
      if (proved.insert({variable, holder}).second)
        layout.described[holder].push_back(description);
  }

  bool agrees(const Mention &mention, Value value, const Draft::Description &description) const {
    return (mention.value == value && mention.description.record->expression == description.record->expression) ||
           (mention.value && isUndefined(mention.value) && isUndefined(value));
  }
  bool isUndefined(Value value) const { return draft.constant<llvm::UndefValue>(value) != nullptr; }

  /// Adds the claims that make one true at the start of its place. False if there is nothing before that.
  bool traceBack(Claim claim, ArrayRef<Mention> mentions, SmallVectorImpl<Claim> &claims,
                 SmallVectorImpl<Value> &ports) const {
    auto [id, value] = claim;
    const Layout::Place &place = layout.places[id];
    if (place.label == Op::Entry)
      return isUndefined(value);
    if (place.label == Op::Exit) {
      claims.emplace_back(id - 1, value);
      return true;
    }
    PlaceId first = layout.structures[place.structure].first, end = place.label == Op::Theta ? place.regionEnd : id;
    bool isUntouched = (value.isConstant() || layout.placeOf[value] < first) &&
                       before(mentions, first).size() == before(mentions, end).size();
    if (place.label == Op::Arm || isUntouched) {
      claims.emplace_back(first - 1, value);
      return true;
    }
    bool isOwnPort = draft.is(value, Op::Port) && layout.placeOf[value] == id;
    if (isOwnPort)
      ports.push_back(value);
    for (auto [column, source] : llvm::enumerate(place.sources))
      claims.emplace_back(source, isOwnPort ? draft.operand(value, column) : value);
    return true;
  }

  const Draft &draft;
  Layout &layout;
  llvm::DenseMap<llvm::DebugVariable, SmallVector<Mention, 2>> byVariable;
  llvm::DenseMap<Value, SmallVector<Mention, 1>> byValue;
  llvm::DenseSet<std::pair<llvm::DebugVariable, Value>> proved;
  int64_t fuel;
};

} // namespace

void describeNewPorts(const Draft &draft, Layout &layout, const Liveness &liveness, Value firstNew) {
  if (!draft.function().getSubprogram())
    return;
  SmallVector<Value, 16> ports;
  for (const Layout::Place &place : layout.places)
    for (Value port : place.ports)
      if (port >= firstNew && liveness.nodes[port] && !layout.described.contains(port))
        ports.push_back(port);
  if (ports.empty())
    return;
  Describer describer(draft, layout);
  for (Value port : ports)
    describer.describe(port);
}

} // namespace weir
