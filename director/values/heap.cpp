#include "director/values/heap.hpp"

namespace oscar {
namespace {

std::size_t rough_size(const Cell& cell) {
    constexpr std::size_t typical_cell = 96;
    return typical_cell + cell.extra_bytes();
}

}  // namespace

Heap::~Heap() {
    while (cells_ != nullptr) delete std::exchange(cells_, cells_->next_);
}

void Heap::adopt(Cell* cell) {
    cell->next_ = std::exchange(cells_, cell);
    ++cell_count_;
    allocated_ += rough_size(*cell);
}

void Heap::for_each_cell(const std::function<void(Cell&)>& visit) const {
    for (Cell* cell = cells_; cell != nullptr; cell = cell->next_) visit(*cell);
}

void Heap::collect(const std::function<void(Tracer&)>& trace_roots) {
    Tracer tracer;
    tracer.mark(roots_);
    trace_roots(tracer);
    while (!tracer.unvisited_.empty()) {
        const Cell* cell = tracer.unvisited_.back();
        tracer.unvisited_.pop_back();
        cell->trace(tracer);
    }

    std::size_t live_bytes = 0;
    for (Cell** link = &cells_; *link != nullptr;) {
        Cell* cell = *link;
        if (std::exchange(cell->marked_, false)) {
            live_bytes += rough_size(*cell);
            link = &cell->next_;
        } else {
            *link = cell->next_;
            delete cell;
            --cell_count_;
        }
    }
    allocated_ = 0;
    allowance_ = stressed_ ? 0 : std::max(live_bytes, least_allowance);
}

}  // namespace oscar
