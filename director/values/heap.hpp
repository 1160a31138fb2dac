#pragma once

// The heap of script values, with a mark-and-sweep garbage collector.

#include <functional>
#include <utility>

#include "director/values/value.hpp"

namespace oscar::inline director {

/// Allocating never collects: that is done between instructions and ticks, when every live value is in a
/// register. So native code needs a Root only for a cell that it holds while script code runs.
class Heap {
public:
    Heap() = default;
    Heap(const Heap&) = delete;
    Heap& operator=(const Heap&) = delete;
    ~Heap();

    template <class C, class... Arguments>
    C* make(Arguments&&... arguments) {
        auto* cell = new C(std::forward<Arguments>(arguments)...);
        adopt(cell);
        return cell;
    }
    Value text(std::string text) { return make<Text>(std::move(text)); }
    Value list(std::vector<Value> items) { return make<List>(std::move(items)); }

    /// A list of three numbers. Scripts make these by the million, so dead ones are used again.
    Value triple(double x, double y, double z);

    bool wants_collection() const { return allocated_ > allowance_ && pauses_ == 0; }
    /// Roughly, since the last collection.
    std::size_t allocated_bytes() const { return allocated_; }
    void collect(const std::function<void(Tracer&)>& trace_roots);
    /// Collects at the first chance after every allocation, to flush out cells that lack a root.
    void stress() {
        stressed_ = true;
        allowance_ = 0;
    }
    /// Visits all cells, newest first, including garbage that has not been collected yet.
    void for_each_cell(const std::function<void(Cell&)>& visit) const;
    std::size_t cell_count() const { return cells_.size(); }

    /// Nothing is collected until the end of the scope.
    class Pause {
    public:
        explicit Pause(Heap& heap) : heap_(heap) { ++heap.pauses_; }
        Pause(const Pause&) = delete;
        Pause& operator=(const Pause&) = delete;
        ~Pause() { --heap_.pauses_; }

    private:
        Heap& heap_;
    };

    /// Keeps a value alive until the end of the scope.
    class Root {
    public:
        Root(Heap& heap, const Value& value) : heap_(heap) { heap.roots_.push_back(value); }
        Root(const Root&) = delete;
        Root& operator=(const Root&) = delete;
        ~Root() { heap_.roots_.pop_back(); }

    private:
        Heap& heap_;
    };

private:
    static constexpr std::size_t min_allowance = 4 << 20;

    void adopt(Cell* cell);

    std::vector<Cell*> cells_;  ///< Oldest first.
    std::vector<List*> spare_triples_;
    std::size_t allocated_ = 0;  ///< Since the last collection.
    std::size_t allowance_ = min_allowance;
    bool stressed_ = false;
    bool is_collecting_ = false;
    int pauses_ = 0;
    std::vector<Value> roots_;
};

}  // namespace oscar::inline director
