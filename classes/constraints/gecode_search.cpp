#include <exception>
#include <gecode/int.hh>
#include <gecode/search.hh>

#include "base/late_library.hpp"
#include "classes/constraints/puzzle.hpp"

namespace oscar {

namespace {

using Gecode::Int::IntView;

// A table prunes more than a relation that is checked during the search, but all its rows must be evaluated
// first.
constexpr double largest_table = 1024;
constexpr double most_rows_asked = 300'000;

/// Gecode is not safe against exceptions from callbacks, so they are held here until it has returned.
struct Trouble {
    bool attempt(const auto& work) {
        try {
            return !thrown && work();
        } catch (...) {
            thrown = std::current_exception();
            return false;
        }
    }
    std::exception_ptr thrown;
};

/// Once all but one of a relation's variables are assigned, removes the last one's values that break it.
class ForwardCheck final : public Gecode::NaryPropagator<IntView, Gecode::Int::PC_INT_VAL> {
public:
    ForwardCheck(Gecode::Space& home, Gecode::ViewArray<IntView>& views, const Puzzle::Relation& relation,
                 Trouble& trouble)
        : NaryPropagator(home, views), relation_(&relation), trouble_(&trouble) {
        IntView::schedule(home, *this, Gecode::Int::ME_INT_VAL);  // it may have one variable only
    }
    ForwardCheck(Gecode::Space& home, ForwardCheck& original)
        : NaryPropagator(home, original), relation_(original.relation_), trouble_(original.trouble_) {}

    Gecode::Propagator* copy(Gecode::Space& home) override { return new (home) ForwardCheck(home, *this); }

    Gecode::ExecStatus propagate(Gecode::Space& home, const Gecode::ModEventDelta& /*events*/) override {
        int last = -1;
        for (int i = 0; i < x.size(); ++i) {
            if (!x[i].assigned() && std::exchange(last, i) >= 0) return Gecode::ES_FIX;
        }
        last = std::max(last, 0);
        std::vector<int> values(x.size());
        for (int i = 0; i < x.size(); ++i) values[i] = x[i].min();
        std::vector<int> ruled_out;
        for (Gecode::Int::ViewValues<IntView> value(x[last]); value(); ++value) {
            values[last] = value.val();
            if (!trouble_->attempt([&] { return relation_->holds(values); }))
                ruled_out.push_back(value.val());
        }
        for (const int value : ruled_out) {
            if (Gecode::me_failed(x[last].nq(home, value))) return Gecode::ES_FAILED;
        }
        return home.ES_SUBSUMED(*this);
    }

private:
    const Puzzle::Relation* relation_;
    Trouble* trouble_;
};

class Board final : public Gecode::Space {
public:
    Board(const Puzzle& puzzle, Trouble& trouble)
        : variables_(*this, static_cast<int>(puzzle.domains.size())) {
        for (int i = 0; i < variables_.size(); ++i)
            variables_[i] = Gecode::IntVar(*this, Gecode::IntSet(Gecode::IntArgs(puzzle.domains[i])));
        for (const std::vector<int>& group : puzzle.all_different) {
            const Gecode::IntVarArgs members = some(group);
            if (Gecode::same(members))
                fail();
            else
                Gecode::distinct(*this, members, Gecode::IPL_DOM);
        }
        for (const Puzzle::Sum& sum : puzzle.sums) add(sum);
        double rows_left = most_rows_asked;
        for (const Puzzle::Relation& relation : puzzle.relations) {
            double rows = 1;
            for (const int variable : relation.variables)
                rows *= static_cast<double>(puzzle.domains[variable].size());
            if (failed()) break;
            if (rows <= std::min(largest_table, rows_left)) {
                rows_left -= rows;
                add_table(puzzle, relation);
            } else {
                Gecode::ViewArray<IntView> views(*this, some(relation.variables));
                static_cast<void>(new (*this) ForwardCheck(*this, views, relation, trouble));
            }
        }
        Gecode::branch(
            *this, variables_, Gecode::INT_VAR_SIZE_MIN(),
            Gecode::INT_VAL([&puzzle](const Gecode::Space&, const Gecode::IntVar& variable, int i) {
                return variable.in(puzzle.favourites[i]) ? puzzle.favourites[i] : variable.min();
            }));
    }
    Board(Board& original) : Space(original) { variables_.update(*this, original.variables_); }
    Gecode::Space* copy() override { return new Board(*this); }

    std::vector<int> values() const {
        std::vector<int> all(variables_.size());
        for (int i = 0; i < variables_.size(); ++i) all[i] = variables_[i].val();
        return all;
    }

private:
    Gecode::IntVarArgs some(const std::vector<int>& numbers) const {
        Gecode::IntVarArgs chosen;
        for (const int number : numbers) chosen << variables_[number];
        return chosen;
    }

    void add(const Puzzle::Sum& sum) {
        constexpr std::array comparisons{Gecode::IRT_EQ, Gecode::IRT_NQ, Gecode::IRT_LE,
                                         Gecode::IRT_LQ, Gecode::IRT_GR, Gecode::IRT_GQ};
        Gecode::IntVarArgs terms;
        for (std::size_t i = 0; i < sum.variables.size(); ++i) {
            const Gecode::IntVar term(*this, Gecode::Int::Limits::min, Gecode::Int::Limits::max);
            Gecode::element(*this, Gecode::IntArgs(sum.terms[i]), variables_[sum.variables[i]], term);
            terms << term;
        }
        Gecode::linear(*this, terms, comparisons.at(static_cast<std::size_t>(sum.comparison)), sum.total);
    }

    void add_table(const Puzzle& puzzle, const Puzzle::Relation& relation) {
        const std::size_t width = relation.variables.size();
        Gecode::TupleSet table(static_cast<int>(width));
        std::vector<std::size_t> places(width);
        std::vector<int> row(width);
        for (std::size_t carry = 0; carry < width;) {
            for (std::size_t i = 0; i < width; ++i) row[i] = puzzle.domains[relation.variables[i]][places[i]];
            if (relation.holds(row)) table.add(Gecode::IntArgs(row));
            for (carry = 0;
                 carry < width && ++places[carry] == puzzle.domains[relation.variables[carry]].size();
                 ++carry)
                places[carry] = 0;
        }
        table.finalize();
        if (table.tuples() == 0)
            fail();
        else
            Gecode::extensional(*this, some(relation.variables), table);
    }

    Gecode::IntVarArray variables_;
};

class Brake final : public Gecode::Search::Stop {
public:
    Brake(const Puzzle& puzzle, Trouble& trouble) : puzzle_(puzzle), trouble_(trouble) {}

private:
    bool stop(const Gecode::Search::Statistics& /*statistics*/,
              const Gecode::Search::Options& /*options*/) override {
        return !trouble_.attempt([&] {
            puzzle_.check();
            return true;
        });
    }

    const Puzzle& puzzle_;
    Trouble& trouble_;
};

class DepthFirst final : public PuzzleSearch {
public:
    explicit DepthFirst(Puzzle puzzle) : puzzle_(std::move(puzzle)) {
        Board board(puzzle_, trouble_);
        Gecode::Search::Options options;
        options.stop = &brake_;
        engine_.emplace(&board, options);
    }

    std::optional<std::vector<int>> next() override {
        const std::unique_ptr<Board> solution(engine_->next());
        if (trouble_.thrown) std::rethrow_exception(trouble_.thrown);
        return solution ? std::optional(solution->values()) : std::nullopt;
    }

private:
    Puzzle puzzle_;
    Trouble trouble_;
    Brake brake_{puzzle_, trouble_};
    std::optional<Gecode::DFS<Board>> engine_;
};

}  // namespace

std::unique_ptr<PuzzleSearch> search_puzzle(Puzzle puzzle) {
    return std::make_unique<DepthFirst>(std::move(puzzle));
}
OSCAR_LATE_EXPORT(search_puzzle);

}  // namespace oscar
