#include "weir/analysis/memory.h"

#include "weir/graph/call.h"

namespace weir {

/// How many writers a search for the last one passes.
static constexpr unsigned maxWritersPassed = 32;
/// A longer row of labels is walked only once.
static constexpr size_t maxLabelsWalked = 4;

static bool yieldsMemory(Effects effects) { return (effects & succeeding(State::Memory)) != 0; }

const Aliases &Memory::aliases() const {
  if (!knownAliases)
    knownAliases.emplace(Aliases::of(graph, analyses));
  return *knownAliases;
}

/// Turns the edges round.
void Memory::index() const {
  if (std::exchange(isIndexed, true))
    return;
  firstUser.grow(graph.size() + 2, 0);
  versionAtEnd.grow(graph.size());
  SmallVector<Value, 64> takers;
  Value run = Graph::entry;
  versionAtEnd[run] = run;
  for (Value id : llvm::drop_begin(graph.all())) {
    const Node &node = graph[id];
    Value version = graph.states(id)[State::Memory];
    if (version && node.op != Op::If && node.op != Op::Switch) {
      takers.push_back(id);
      ++firstUser[Value::node(version.index() + 2)];
    }
    if (has(node.op, trait::Label)) {
      Value owner = graph.ownerOf(id);
      if (node.op == Op::Arm)
        versionAtEnd[id] = yieldsMemory(graph[owner].effects) ? owner : versionBefore(owner);
      else
        versionAtEnd[id] =
            yieldsMemory(id == owner ? node.effects : graph.effectsOfWhole(owner)) ? id : versionBefore(owner);
      run = id;
    } else if (node.effects & taking(State::Memory)) {
      accesses.push_back(id);
      if (yieldsMemory(node.effects))
        writers.push_back(id);
      if (yieldsMemory(node.effects) && !has(node.op, trait::Gamma | trait::End))
        versionAtEnd[run] = id;
    }
  }
  for (Value version : graph.all())
    firstUser[Value::node(version.index() + 2)] += firstUser[version.next()];
  users.resize(takers.size());
  for (Value id : takers)
    users[firstUser[graph.states(id)[State::Memory].next()]++] = id;
}

Value Memory::versionBefore(Value node) const {
  if (Value version = graph.states(node)[State::Memory])
    return version;
  index();
  return versionAtEnd[graph.runOf(node)];
}

ArrayRef<Value> Memory::usersOf(Value version) const {
  index();
  return ArrayRef(users).slice(firstUser[version], firstUser[version.next()] - firstUser[version]);
}

Value Memory::skipLabels(Value version, State state) const {
  SmallVector<Value, 8> passed;
  while ((graph.is(version, Op::Join) || graph.is(version, Op::Handler)) && graph.operands(version).size() == 1) {
    passed.push_back(version);
    version = sameVersions.lookup_or({version, state}, graph.states(graph.operand(version, 0))[state]);
  }
  if (passed.size() > maxLabelsWalked)
    for (Value label : passed)
      sameVersions[{label, state}] = version;
  return version;
}

Value Memory::lastWriterOf(Value reader, llvm::function_ref<bool(Value)> stopsAt) const {
  Value version = graph.states(reader)[State::Memory];
  for (unsigned passed = 0; passed < maxWritersPassed && !stopsAt(version); ++passed) {
    if (Value same = skipLabels(version, State::Memory); same != version) {
      version = same;
      continue;
    }
    if (version == Graph::entry || !graph.is(reader, Op::Load))
      break;
    // A join is passed with all that is in its gamma or theta.
    Value first = graph.is(version, Op::Join) ? graph.ownerOf(version) : version;
    ArrayRef<Value> between = writersIn({first, version.next()});
    Access access = first == version ? aliases().accessOf(reader) : acrossIterations(reader);
    passed += between.size();
    bool isOlder = first == version || llvm::none_of(ArrayRef{access.base, access.index},
                                                     [&](Value part) { return part.isNode() && part > first; });
    if (graph.is(version, Op::Theta) || graph.is(version, Op::Handler) || passed > maxWritersPassed || !isOlder ||
        llvm::any_of(between, [&](Value writer) { return aliases().mayClobber(writer, access); }))
      break;
    version = versionBefore(first);
  }
  return version;
}

static ArrayRef<Value> within(ArrayRef<Value> sorted, NodeRange range) {
  return {llvm::lower_bound(sorted, range.first), llvm::lower_bound(sorted, range.last)};
}

ArrayRef<Value> Memory::writersIn(NodeRange region) const {
  index();
  return within(writers, region);
}

ArrayRef<Value> Memory::accessesIn(NodeRange region) const {
  index();
  return within(accesses, region);
}

Access Memory::acrossIterations(Value id) const {
  Access access = aliases().accessOf(id);
  access.crossesIterations = true;
  return access;
}

bool Memory::mayClobberIn(Value theta, Value load) const {
  Access access = acrossIterations(load);
  return llvm::any_of(writersIn(graph.region(theta)),
                      [&](Value writer) { return aliases().mayClobber(writer, access); });
}

bool Memory::isUnwrittenBetween(Value copy, Value later, const Access &access) const {
  unsigned passed = 0;
  for (Value version = versionBefore(later); version != copy; version = graph.states(version)[State::Memory])
    if (++passed > maxWritersPassed || aliases().mayWrite(version, access))
      return false;
  // The copy may itself be a move between overlapping ranges.
  return CallView(graph, copy).intrinsic() == llvm::Intrinsic::memcpy || !aliases().mayWrite(copy, access);
}

bool restoresValue(const NodeTable &table, Value store, Value value, uint64_t bytes, llvm::Align align) {
  return table.is(store, Op::Store) && table.operand(store, 0) == value &&
         std::min(align, table[store].align()).value() >= bytes;
}

} // namespace weir
