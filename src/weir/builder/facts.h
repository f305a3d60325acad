// What is known about values at the builder's position. A fact is a comparison that holds from some block
// on, filed under each of its operands: from a selector, an assume, an executed guard, or a pass's own proof.
// Every rule and every pass can ask, and add.
#pragma once

#include "weir/analysis/value_set.h"
#include "weir/graph/draft.h"

namespace weir {

class Builder;

class Facts {
public:
  /// How hard a query tries.
  enum class Effort : uint8_t {
    Shallow,   ///< The facts about the value itself, and a look at its definition.
    Deep,      ///< Value sets through operations, ports and memory.
    Relational ///< Also linear relations between values.
  };

  struct Fact {
    BlockId block;
    Value subject;
    Predicate predicate;
    Value other;
    bool isAssumed; ///< It holds unless one side is poison, which a selector would have ruled out.
    uint32_t earlier;
  };

  /// That a loop's port moves in step with another: it is `first + factor * (leader - leaderFirst)`, and may wrap.
  /// A narrower leader is signed.
  struct Tie {
    Value first, leader, leaderFirst;
    int64_t factor;
  };

  explicit Facts(Builder &builder) : builder(builder) {}

  /// The open block is reached only through this arm of the node that ended its predecessor.
  void enterArm(Value gamma, uint32_t arm);
  /// Notes that a condition has this value from the open block on.
  void assume(Value condition, bool holds, unsigned depth = 0);
  void relate(Value a, Predicate predicate, Value b, bool isAssumed = false);
  /// Notes what it proves that a node has run.
  void execute(Value id);
  /// Notes all values that a port can have. For a new port of a merge, works them out.
  void describe(Value port, const ValueSet &values) { portValues.insert_or_assign(port, values); }
  void describeMerge(Value port);
  void tie(Value port, const Tie &tie) { ties.insert_or_assign(port, tie); }
  const Tie *tieOf(Value port) const {
    auto found = ties.find(port);
    return found == ties.end() ? nullptr : &found->second;
  }

  /// The constant that a value is known to be here, or else the value.
  Value refine(Value value) const {
    return latest.covers(value) && latest[value] != noIndex ? findConstant(value) : value;
  }
  /// The choice that a select, or a port like one, is known to have made; or else the value.
  Value chosenHere(Value value);
  /// The result of comparing two scalars here, if it is known.
  std::optional<bool> decide(Predicate predicate, Value a, Value b);
  /// The same, from no more than a fact about these very two.
  std::optional<bool> lookUp(Predicate predicate, Value a, Value b) const;
  /// Whether a value cannot be poison or undef here, in any bit.
  bool isDefined(Value value) const { return isNever(Flaw::PoisonOrUndef, value, 0); }
  bool isNeverPoison(Value value) const { return isNever(Flaw::Poison, value, 0); }
  /// Notes that a gamma has chosen by a value, which would have been undefined for poison.
  void noteSelector(Value selector);
  void noteNeverPoison(Value value);
  /// Whether a fact about a value rules out this constant.
  bool excludes(Value value, const APInt &constant) const;
  /// The values that a scalar integer may have here.
  ValueSet valuesAt(Value value, unsigned depth = 0);
  /// Visits the facts about a value that hold here, until `visit` returns true.
  void forEach(Value value, llvm::function_ref<bool(Fact)> visit) const;

  /// While it lives, the facts of one more block count: that from which a merge was reached.
  class Viewpoint {
  public:
    Viewpoint(Facts &facts, BlockId block) : facts(facts) { facts.viewpoints.push_back(block); }
    Viewpoint(const Viewpoint &) = delete;
    Viewpoint &operator=(const Viewpoint &) = delete;
    ~Viewpoint() { facts.viewpoints.pop_back(); }

  private:
    Facts &facts;
  };

  /// While it lives, a condition is taken to have a value. Nothing may be built meanwhile.
  class Supposition {
  public:
    Supposition(Facts &facts, Value condition, bool holds) : facts(facts), count(facts.facts.size()) {
      facts.assume(condition, holds);
    }
    Supposition(const Supposition &) = delete;
    Supposition &operator=(const Supposition &) = delete;
    ~Supposition() {
      for (; facts.facts.size() > count; facts.facts.pop_back())
        facts.latest[facts.facts.back().subject] = facts.facts.back().earlier;
    }

  private:
    Facts &facts;
    size_t count;
  };

  Effort effort = Effort::Shallow;
  /// What is left for all proofs of linear relations together.
  int64_t proofSteps = 0;

private:
  enum class Flaw : uint8_t { Poison, PoisonOrUndef };

  bool isNever(Flaw flaw, Value value, unsigned depth) const;
  void add(Value value, Predicate predicate, Value other, bool isAssumed = false);
  void relateParts(Value a, Predicate predicate, Value b);
  Value findConstant(Value value) const;
  ValueSet valuesOfDefinition(Value value, unsigned depth);
  bool isNonNullPort(Value port);
  bool isOrdered(Value value) const;
  ValueSet valuesOfCall(Value id, unsigned depth);
  ValueSet valuesOfPort(Value port, unsigned depth);
  ValueSet valuesOfChoice(Value select, unsigned depth);
  std::optional<ValueSet> valuesInMemory(Value load, unsigned depth);

  Builder &builder;
  SmallVector<Fact, 16> facts;
  NodeMap<uint32_t> latest;
  SmallVector<BlockId, 4> viewpoints;
  /// What gammas have chosen by, and the operands of that. A comparison may be defined though some of their bits are
  /// not.
  llvm::SmallDenseMap<Value, BlockId, 4> selectors, compared;
  llvm::DenseMap<Value, ValueSet> portValues;
  llvm::DenseMap<Value, Tie> ties;
};

} // namespace weir
