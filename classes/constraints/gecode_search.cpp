#include <exception>
#include <gecode/int.hh>
#include <gecode/search.hh>

#include "base/late_library.hpp"
#include "classes/constraints/integer_problem.hpp"

namespace oscar::classes {

namespace {

using Gecode::Int::IntView;

// A table prunes more than a relation that is checked during the search, but all its rows must be evaluated
// first.
constexpr double max_table_rows = 1024;
constexpr double max_total_rows = 300'000;

/// Gecode is not safe against exceptions from callbacks, so they are held here until it has returned.
struct DeferredException {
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
    ForwardCheck(Gecode::Space& home, Gecode::ViewArray<IntView>& views,
                 const IntegerProblem::Relation& relation, DeferredException& deferred)
        : NaryPropagator(home, views), relation_(&relation), deferred_(&deferred) {
        IntView::schedule(home, *this, Gecode::Int::ME_INT_VAL);  // it may have one variable only
    }
    ForwardCheck(Gecode::Space& home, ForwardCheck& original)
        : NaryPropagator(home, original), relation_(original.relation_), deferred_(original.deferred_) {}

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
            if (!deferred_->attempt([&] { return relation_->holds(values); }))
                ruled_out.push_back(value.val());
        }
        for (const int value : ruled_out) {
            if (Gecode::me_failed(x[last].nq(home, value))) return Gecode::ES_FAILED;
        }
        return home.ES_SUBSUMED(*this);
    }

private:
    const IntegerProblem::Relation* relation_;
    DeferredException* deferred_;
};

class SearchSpace final : public Gecode::Space {
public:
    SearchSpace(const IntegerProblem& problem, DeferredException& deferred)
        : variables_(*this, static_cast<int>(problem.domains.size())) {
        for (int i = 0; i < variables_.size(); ++i)
            variables_[i] = Gecode::IntVar(*this, Gecode::IntSet(Gecode::IntArgs(problem.domains[i])));
        for (const std::vector<int>& group : problem.all_different) {
            const Gecode::IntVarArgs members = select_variables(group);
            if (Gecode::same(members))
                fail();
            else
                Gecode::distinct(*this, members, Gecode::IPL_DOM);
        }
        for (const IntegerProblem::Sum& sum : problem.sums) add(sum);
        double rows_left = max_total_rows;
        for (const IntegerProblem::Relation& relation : problem.relations) {
            double rows = 1;
            for (const int variable : relation.variables)
                rows *= static_cast<double>(problem.domains[variable].size());
            if (failed()) break;
            if (rows <= std::min(max_table_rows, rows_left)) {
                rows_left -= rows;
                add_table(problem, relation);
            } else {
                Gecode::ViewArray<IntView> views(*this, select_variables(relation.variables));
                static_cast<void>(new (*this) ForwardCheck(*this, views, relation, deferred));
            }
        }
        Gecode::branch(
            *this, variables_, Gecode::INT_VAR_SIZE_MIN(),
            Gecode::INT_VAL([&problem](const Gecode::Space&, const Gecode::IntVar& variable, int i) {
                return variable.in(problem.preferred_values[i]) ? problem.preferred_values[i]
                                                                : variable.min();
            }));
    }
    SearchSpace(SearchSpace& original) : Space(original) { variables_.update(*this, original.variables_); }
    Gecode::Space* copy() override { return new SearchSpace(*this); }

    std::vector<int> values() const {
        std::vector<int> all(variables_.size());
        for (int i = 0; i < variables_.size(); ++i) all[i] = variables_[i].val();
        return all;
    }

private:
    Gecode::IntVarArgs select_variables(const std::vector<int>& numbers) const {
        Gecode::IntVarArgs chosen;
        for (const int number : numbers) chosen << variables_[number];
        return chosen;
    }

    void add(const IntegerProblem::Sum& sum) {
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

    void add_table(const IntegerProblem& problem, const IntegerProblem::Relation& relation) {
        const std::size_t width = relation.variables.size();
        Gecode::TupleSet table(static_cast<int>(width));
        std::vector<std::size_t> indices(width);
        std::vector<int> row(width);
        for (std::size_t carry = 0; carry < width;) {
            for (std::size_t i = 0; i < width; ++i)
                row[i] = problem.domains[relation.variables[i]][indices[i]];
            if (relation.holds(row)) table.add(Gecode::IntArgs(row));
            for (carry = 0;
                 carry < width && ++indices[carry] == problem.domains[relation.variables[carry]].size();
                 ++carry)
                indices[carry] = 0;
        }
        table.finalize();
        if (table.tuples() == 0)
            fail();
        else
            Gecode::extensional(*this, select_variables(relation.variables), table);
    }

    Gecode::IntVarArray variables_;
};

class StopCheck final : public Gecode::Search::Stop {
public:
    StopCheck(const IntegerProblem& problem, DeferredException& deferred)
        : problem_(problem), deferred_(deferred) {}

private:
    bool stop(const Gecode::Search::Statistics& /*statistics*/,
              const Gecode::Search::Options& /*options*/) override {
        return !deferred_.attempt([&] {
            problem_.check();
            return true;
        });
    }

    const IntegerProblem& problem_;
    DeferredException& deferred_;
};

class DepthFirstSearch final : public SolutionIterator {
public:
    explicit DepthFirstSearch(IntegerProblem problem) : problem_(std::move(problem)) {
        SearchSpace space(problem_, deferred_);
        Gecode::Search::Options options;
        options.stop = &stop_check_;
        engine_.emplace(&space, options);
    }

    std::optional<std::vector<int>> next() override {
        const std::unique_ptr<SearchSpace> solution(engine_->next());
        if (deferred_.thrown) std::rethrow_exception(deferred_.thrown);
        return solution ? std::optional(solution->values()) : std::nullopt;
    }

private:
    IntegerProblem problem_;
    DeferredException deferred_;
    StopCheck stop_check_{problem_, deferred_};
    std::optional<Gecode::DFS<SearchSpace>> engine_;
};

}  // namespace

std::unique_ptr<SolutionIterator> search_solutions(IntegerProblem problem) {
    return std::make_unique<DepthFirstSearch>(std::move(problem));
}
OSCAR_LATE_EXPORT(search_solutions);

}  // namespace oscar::classes
