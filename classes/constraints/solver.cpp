#include <fmt/core.h>

#include <chrono>

#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "base/numbers.hpp"
#include "base/scoped_value.hpp"
#include "classes/common/final_check.hpp"
#include "classes/constraints/problem.hpp"
#include "director/causes.hpp"
#include "director/copier.hpp"
#include "director/native/class_builder.hpp"
#include "director/save_instructions.hpp"
#include "director/values/budget.hpp"

namespace oscar::classes {

namespace {

class Solver final : public Object, public FinalCheck {
public:
    static constexpr const char* class_name = "SOLVER";

    void set_domain(const Value& variables, const Value& values) {
        for_each_inside(variables, [&](const Value& item) {
            Variable& variable = *from_value<Variable*>(item, "`domain:`");
            modify_problem().set_domain(variable, values);
            if (last_seen_.size() < problem_.variables().size()) last_seen_.push_back(state_of(variable));
        });
    }
    void add_different(const Value& variables) { modify_problem().add_different(variables); }
    void add_sum(const Value& statement) { modify_problem().add_sum(statement); }
    void add_relation(const Value& variables, const Value& block) {
        modify_problem().add_relation(variables, block);
    }

    void solve() {
        const SearchGuard guard(*this);
        update_givens();
        // All that was set since the last solution must hold. Older values give way, the oldest first.
        std::vector<Given> kept = givens_;
        std::optional<std::vector<int>> solution;
        while (true) {
            begin_search(kept, preferred_values());
            solution = search_ ? search_->next() : std::nullopt;
            if (solution || kept.empty() || kept.front().is_new) break;
            kept.erase(kept.begin());
        }
        if (solution) {
            for (Given& given : kept) given.is_new = false;
            givens_ = std::move(kept);
        }
        failure_ = solution ? std::nullopt
                            : std::optional(director().current_span().source ? director().current_span()
                                                                             : made_at());
        apply_solution(solution);
    }

    void next() {
        if (!search_) return solve();
        const SearchGuard guard(*this);
        ++steps_;
        apply_solution(search_->next());
    }

    /// Restores the search from what `on_save` has saved.
    void resume(const std::vector<Value>& givens, int settled, const std::vector<int>& start, int steps,
                bool is_solved) {
        if (givens.size() % 2 != 0 || (steps > 0 && start.size() != last_seen_.size()))
            throw Error("`resume:` takes what a saved script gives it");
        modify_problem();
        const SearchGuard guard(*this);
        update_givens();
        givens_.clear();
        for (std::size_t i = 0; i < givens.size(); i += 2)
            givens_.push_back({problem_.index_of(*from_value<Variable*>(givens[i], "`resume:`")),
                               givens[i + 1], std::ssize(givens_) >= settled});
        if (steps > 0) begin_search(givens_, start);
        for (bool has_more = search_ != nullptr; has_more && steps_ <= steps; ++steps_)
            has_more = search_->next().has_value();
        steps_ = steps;
        if (steps < 0) return;
        apply_solution(std::nullopt);  // the variables have their values already
        solved_.set(is_solved);
    }

    double count() {
        double found = 0;
        for_each_solution([&](const std::vector<int>&) { ++found; });
        return found;
    }

    std::vector<Value> all() {
        std::vector<std::vector<int>> solutions;
        for_each_solution([&](const std::vector<int>& codes) {
            solutions.push_back(codes);
            check_list_length(static_cast<double>(solutions.size() * codes.size()));
        });
        std::vector<Value> lists;
        for (const std::vector<int>& codes : solutions) {
            std::vector<Value> values(codes.size());
            std::ranges::transform(codes, values.begin(), [&](int code) { return problem_.value(code); });
            lists.push_back(director().heap.list(std::move(values)));
        }
        return lists;
    }

    void free(const Value& variables) {
        modify_problem();
        update_givens();
        for_each_inside(variables, [&](const Value& item) {
            forget_given(problem_.index_of(*from_value<Variable*>(item, "`free:`")));
        });
    }

    bool is_solved() {
        failure_.reset();
        is_asked_ = true;
        return solved_();
    }
    std::vector<Variable*> variables() const { return problem_.variables(); }

    std::optional<Diagnostic> final_warning() const override {
        if (!failure_) return std::nullopt;
        return Diagnostic(description() + " has no solution, and has left its variables as they were")
            .at(*failure_)
            .hint(describe_invalid_given())
            .hint("a script that expects this can ask `solved?`");
    }

    void on_made() override {
        search_.reset();
        failure_.reset();
        is_searching_ = false;
    }
    /// A part is stated anew, of the copy's own variables, as a saved script would.
    void on_copied(const Object& original, bool is_part, Copier& copier) override {
        if (!is_part) return;
        SaveInstructions instructions{.calls = original.recorded_calls()};
        original.on_save(instructions);
        problem_ = {};
        last_seen_.clear();
        givens_.clear();
        clear_recorded_calls();
        for (const SentMessage& sent : instructions.last_calls)
            director().send(this, sent.message, copier.for_copy(sent.argument));
    }
    void on_deleted() override { watcher_.drop_rules(); }
    void trace(Tracer& tracer) const override {
        Object::trace(tracer);
        problem_.trace(tracer);
        for (const VariableState& state : last_seen_) tracer.mark(state.value);
        for (const Given& given : givens_) tracer.mark(given.value);
    }
    void on_save(SaveInstructions& instructions) const override {
        instructions.last_calls = std::exchange(instructions.calls, {});
        std::vector<Given> givens = givens_;
        for (int i = 0; i < std::ssize(last_seen_); ++i) {
            if (const VariableState state = state_of(*problem_.variables()[i]); state != last_seen_[i])
                set_given(givens, i, state.value);
        }
        if (givens.empty() && !watcher_.is_bound()) return;
        Heap& heap = director().heap;
        std::vector<Value> pairs;
        for (const Given& given : givens)
            pairs.insert(pairs.end(), {problem_.variables()[given.variable], given.value});
        // A search is deterministic, so its preferred values and its count of steps are enough to resume it.
        const int steps = search_ ? steps_ : 0;
        instructions.send_last(
            *this, "resume:",
            heap.list({heap.list(std::move(pairs)),
                       static_cast<double>(std::ranges::count(givens, false, &Given::is_new)),
                       to_value(heap, search_ ? start_ : std::vector<int>()),
                       watcher_.is_bound() ? steps : -1.0, Value::boolean(solved_())}));
    }

    Slot<double> time_limit{10};

private:
    using Clock = std::chrono::steady_clock;

    /// A variable as the solver last saw it. Writing the same value again changes the cause.
    struct VariableState {
        Value value;
        Cause cause;
        bool operator==(const VariableState&) const = default;
    };
    /// A value that was set from outside.
    struct Given {
        int variable;
        Value value;
        bool is_new = true;
    };

    /// Marks the solver busy and starts the time limit. A search that an exception ends is discarded.
    class SearchGuard {
    public:
        explicit SearchGuard(Solver& solver) : solver_(solver) {
            solver.check_idle();
            solver.is_searching_ = true;
            solver.began_ = Clock::now();
        }
        SearchGuard(const SearchGuard&) = delete;
        SearchGuard& operator=(const SearchGuard&) = delete;
        ~SearchGuard() {
            solver_.is_searching_ = false;
            if (std::uncaught_exceptions() > exceptions_) solver_.search_.reset();
        }

    private:
        Solver& solver_;
        int exceptions_ = std::uncaught_exceptions();
    };

    static VariableState state_of(Variable& variable) {
        const Value value = variable.underlying_value();
        return {value, variable.value_slot().cause()};
    }

    std::string describe_invalid_given() const {
        for (const Given& given : givens_) {
            if (problem_.code_in_domain(given.variable, given.value) < 0)
                return problem_.variables()[given.variable]->description() + " was set to " +
                       to_text(given.value) + ", which is not in its domain";
        }
        return "";
    }

    void check_idle() const {
        if (is_searching_) throw Error(description() + " cannot be used while it is searching");
    }

    Problem& modify_problem() {
        SlotBase::forbid_in_binding("change a solver");
        check_idle();
        search_.reset();
        version_.modify([](bool) {});
        return problem_;
    }

    void forget_given(int variable) {
        std::erase_if(givens_, [&](const Given& given) { return given.variable == variable; });
    }

    static void set_given(std::vector<Given>& givens, int variable, const Value& value) {
        std::erase_if(givens, [&](const Given& given) { return given.variable == variable; });
        givens.push_back({variable, value});
    }

    /// Makes a given of each variable that has been set since the last call. False if there is none.
    bool update_givens() {
        bool has_changes = false;
        for (int i = 0; i < std::ssize(last_seen_); ++i) {
            const VariableState state = state_of(*problem_.variables()[i]);
            if (std::exchange(last_seen_[i], state) == state) continue;
            set_given(givens_, i, state.value);
            has_changes = true;
        }
        return has_changes;
    }

    /// The code of each variable's present value, or -1, so that a search stays near those values.
    std::vector<int> preferred_values() const {
        std::vector<int> codes(last_seen_.size(), -1);
        for (int i = 0; i < std::ssize(last_seen_); ++i) {
            if (problem_.variables()[i]->value_slot().is_set())
                codes[i] = problem_.code_in_domain(i, last_seen_[i].value);
        }
        return codes;
    }

    void begin_search(const std::vector<Given>& givens, std::vector<int> start) {
        start_ = std::move(start);
        search_ = search(givens, start_);
        steps_ = 1;
    }

    /// A new search, or null if a given is outside its domain.
    std::shared_ptr<SolutionIterator> search(const std::vector<Given>& givens,
                                             const std::vector<int>& start = {}) {
        if (last_seen_.empty())
            throw Error(description() + " has no variables").hint("first send `domain: (variable, values)`");
        IntegerProblem integer_problem = problem_.to_integer_problem(director());
        if (!start.empty()) integer_problem.preferred_values = start;
        for (const Given& given : givens) {
            integer_problem.domains[given.variable] = {problem_.code_in_domain(given.variable, given.value)};
            if (integer_problem.domains[given.variable][0] < 0) return nullptr;
        }
        integer_problem.check = [this] {
            check_interrupt();
            spend_steps();
            if (std::chrono::duration<double>(Clock::now() - began_).count() < time_limit()) return;
            throw Error(fmt::format("{} has given up after {} s, so it cannot say what solutions there are",
                                    description(), format_number(time_limit())))
                .hint(
                    "give it a longer `time_limit=`, or state more with `different:` and `sum:`, which prune "
                    "the search");
        };
        return OSCAR_LATE("solver", search_solutions)(std::move(integer_problem));
    }

    void for_each_solution(const std::function<void(const std::vector<int>&)>& visit) {
        const SearchGuard guard(*this);
        version_.observe();
        update_givens();
        const std::shared_ptr<SolutionIterator> whole = search(givens_);
        while (const auto solution = whole ? whole->next() : std::nullopt) visit(*solution);
    }

    void apply_solution(const std::optional<std::vector<int>>& solution) {
        SlotBase::forbid_in_binding("solve");
        watcher_.drop_rules();
        const ScopedValue cause(director().execution.cause, director().causes().of_turn(*this));
        for (std::size_t i = 0; solution && i < last_seen_.size(); ++i) {
            Variable& variable = *problem_.variables()[i];
            variable.assign(problem_.value((*solution)[i]));
            last_seen_[i] = state_of(variable);
        }
        solved_.set(solution.has_value());
        if (is_asked_) failure_.reset();
        watcher_.bind({.compute = [] { return Value(); },
                       .store =
                           [this](const Value&) {
                               if (update_givens() && !is_searching_) solve();
                           },
                       .eager = true});
    }

    Problem problem_;
    std::vector<VariableState> last_seen_;
    std::vector<Given> givens_;  ///< Oldest first.
    std::shared_ptr<SolutionIterator> search_;
    std::vector<int> start_;  ///< The preferred values of `search_`.
    int steps_ = 0;           ///< How many solutions `search_` has been asked for.
    Slot<bool> solved_;
    Slot<bool> version_;
    Slot<bool> watcher_;  ///< Its rule reads the variables, and so runs when one is set.
    std::optional<SourceSpan> failure_;
    Clock::time_point began_;
    bool is_searching_ = false;
    bool is_asked_ = false;
};

}  // namespace

void declare_solver(Director& director) {
    ClassBuilder<Solver>(
        director, "OBJECT",
        "Finds values for variables, each from a finite set, that meet what is required. It solves "
        "again when one of them is set.")
        .kept()
        .slot("time_limit", &Solver::time_limit, "A search that takes longer is an error. Also `timeout`.",
              {"seconds", positive})
        .alias("timeout", "time_limit")
        .method("domain: (variables, values)", &Solver::set_domain,
                "The values that a variable, or each of several, may take.")
        .recorded()
        .method("different: variables", &Solver::add_different, "No two of them may be equal.")
        .recorded()
        .method("sum: (variables, weights, comparison, total)", &Solver::add_sum,
                "Their weighted sum must be \"==\", \"!=\", \"<\", \"<=\", \">\" or \">=\" the total. The "
                "weights may be "
                "left out, and then \"==\" too.")
        .recorded()
        .method("require: (variables, block)", &Solver::add_relation,
                "The block must be true of their values.")
        .recorded()
        .method("solve!", &Solver::solve, "Gives the variables a solution, if there is one.")
        .method("next!", &Solver::next, "Gives them the next, if there is one more.")
        .method("resume: (givens, settled, start, steps, solved)", &Solver::resume,
                "For saved scripts: takes up a search where it was.")
        .method("solved?", &Solver::is_solved, "Whether the last search found one.")
        .method("solutions?", &Solver::count,
                "How many there are, with the values that were set from outside.")
        .method("all?", &Solver::all, "Those solutions, each a list in the order of `variables?`.")
        .method("variables?", &Solver::variables, "In the order in which they got their domains.")
        .method("free: variables", &Solver::free,
                "Lets it choose their values again, though they were set from outside.");
}

}  // namespace oscar::classes
