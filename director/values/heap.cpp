#include "director/values/heap.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/assert.hpp"
#include "base/prefetch.hpp"
#include "base/scoped_value.hpp"
#include "director/values/budget.hpp"

namespace oscar::inline director {
namespace {

constexpr std::size_t typical_cell_bytes = 96;

std::size_t rough_size(const Cell& cell) {
    return typical_cell_bytes + cell.extra_bytes();
}

}  // namespace

Heap::~Heap() {
    OSCAR_ASSERT(roots_.empty() && pauses_ == 0, "roots and pauses end before their heap");
    for (const Cell* cell : std::views::reverse(cells_)) delete cell;
    for (const List* spare : spare_triples_) delete spare;
}

void Heap::adopt(Cell* cell) {
    OSCAR_ASSERT(!is_collecting_, "tracing and destroying cells makes no new ones");
    cells_.push_back(cell);
    allocated_ += rough_size(*cell);
}

Value Heap::triple(double x, double y, double z) {
    if (spare_triples_.empty()) {
        auto* fresh = make<List>(std::vector<Value>{x, y, z});
        fresh->is_triple_ = !stressed_;
        return fresh;
    }
    spend_steps(3);
    List* spare = spare_triples_.back();
    spare_triples_.pop_back();
    // The spare triples have long left the processor's cache.
    if (const std::size_t left = spare_triples_.size(); left > 64) {
        __builtin_prefetch(spare_triples_[left - 64], 1);
        __builtin_prefetch(&spare_triples_[left - 64]->traits, 1);
        const Value* upcoming = spare_triples_[left - 32]->items.data();
        __builtin_prefetch(upcoming, 1);
        __builtin_prefetch(upcoming + 2, 1);
    }
    auto* items = const_cast<Value*>(spare->items.data());
    items[0] = x;
    items[1] = y;
    items[2] = z;
    spare->traits.is_finite = std::isfinite(x) && std::isfinite(y) && std::isfinite(z);
    cells_.push_back(spare);
    allocated_ += typical_cell_bytes + 3 * sizeof(Value);
    return spare;
}

void Heap::for_each_cell(const std::function<void(Cell&)>& visit) const {
    for (Cell* cell : std::views::reverse(cells_)) visit(*cell);
}

void Heap::collect(const std::function<void(Tracer&)>& trace_roots) {
    OSCAR_ASSERT(pauses_ == 0 && !is_collecting_,
                 "nothing is collected during a pause, or another collection");
    const ScopedValue collecting(is_collecting_, true);
    Tracer tracer;
    tracer.mark(roots_);
    trace_roots(tracer);
    // Marks breadth first, so that the next cells are known and can be prefetched.
    for (std::vector<const Cell*> wave; !tracer.unvisited_.empty(); wave.clear()) {
        wave.swap(tracer.unvisited_);
        for (std::size_t i = 0; i < wave.size(); ++i) {
            if (i + 3 < wave.size() && !wave[i + 3]->is_triple_) prefetch_after(wave, i, 1024);
            if (!wave[i]->is_triple_) wave[i]->trace(tracer);
        }
    }

    std::size_t live_bytes = 0;
    for (const List* unwanted : spare_triples_) delete unwanted;
    spare_triples_.clear();
    std::vector<Cell*> dead;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        __builtin_prefetch(cells_[std::min(i + 16, cells_.size() - 1)]);
        Cell* cell = cells_[i];
        if (std::exchange(cell->marked_, false)) {
            live_bytes += rough_size(*cell);
            cells_[kept++] = cell;
        } else if (cell->is_triple_) {
            spare_triples_.push_back(static_cast<List*>(cell));
        } else {
            dead.push_back(cell);
        }
    }
    cells_.resize(kept);
    for (const Cell* cell : std::views::reverse(dead)) delete cell;
    allocated_ = 0;
    allowance_ = stressed_ ? 0 : std::max(live_bytes, min_allowance);
}

}  // namespace oscar::inline director
