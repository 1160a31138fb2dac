#include "director/interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "base/assert.hpp"
#include "base/interrupt.hpp"
#include "base/scoped_value.hpp"
#include "base/text.hpp"
#include "director/causes.hpp"
#include "director/client_code.hpp"
#include "director/director.hpp"
#include "director/dispatch.hpp"
#include "director/tasks.hpp"

// Fibers, calls and errors. The loop over instructions is in execute.cpp.

namespace oscar::inline director {
namespace {

/// Actions and bindings that set off others each use the machine's stack.
constexpr std::size_t max_reentry_depth = 200;

SourceSpan span_in(const Code& code, const Instruction* next) {
    const std::ptrdiff_t done = next - code.instructions.data();
    return {code.source, code.spans[std::max<std::ptrdiff_t>(done - 1, 0)]};
}

}  // namespace

Error wrong_argument_count(const std::string& name, std::size_t min_count, std::size_t max_count,
                           std::size_t given) {
    std::string wanted = counted(given < min_count ? min_count : max_count, "argument");
    if (min_count != max_count) wanted = (given < min_count ? "at least " : "at most ") + wanted;
    return Error(fmt::format("{} takes {}, not {}", name, wanted, given));
}

void Fiber::trace(Tracer& tracer) const {
    std::size_t used = 0;
    for (const Frame& frame : frames_) {
        tracer.mark(frame.block);
        used = std::max(used, frame.base + frame.block->code->registers);
    }
    for (std::size_t i = 0; i < used; ++i) tracer.mark(stack_[i]);
    // A later call would otherwise find cells here that are about to be freed.
    std::fill(stack_.begin() + static_cast<std::ptrdiff_t>(used), stack_.end(), Value());
}

SourceSpan Fiber::current_span() const {
    for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame) {
        if (frame->block->code->source) return span_in(*frame->block->code, frame->next);
    }
    return {};
}

Interpreter::Interpreter(Director& director) : director_(director) {
    auto* code = director.heap.make<Code>();
    code->registers = 4;
    code->instructions = {{.op = Op::step_task}, {.op = Op::loop}};
    task_runner_ = director.heap.make<Block>(code);
}

Fiber& Interpreter::spare_fiber() {
    if (running_.size() >= max_reentry_depth) {
        throw Error(
            fmt::format("actions and bindings set each other off more than {} deep", max_reentry_depth));
    }
    while (spare_fibers_.size() <= running_.size()) spare_fibers_.push_back(std::make_unique<Fiber>());
    return *spare_fibers_[running_.size()];
}

Value Interpreter::call(Block& block, const Value& self, Arguments arguments) {
    const ScopedValue cause(director_.execution.cause, director_.execution.cause);
    Fiber& fiber = spare_fiber();
    enter(fiber, block, 0, arguments.size());
    fiber.stack_[0] = self;
    std::copy(arguments.begin(), arguments.end(), fiber.stack_.begin() + 1);
    return run(fiber).value_or(Value());
}

Value Interpreter::finish(const Value& result) {
    return result.is(Type::task) ? call(*task_runner_, result, {}) : result;
}

std::optional<Value> Interpreter::begin(const Value& work) {
    OSCAR_ASSERT(running_.empty(), "the main fiber begins only when nothing is running or paused");
    const ScopedValue cause(director_.execution.cause, director_.execution.cause);
    const bool is_task = work.is(Type::task);
    enter(main_fiber_, is_task ? *task_runner_ : *work.as<Block>(), 0, 0);
    main_fiber_.stack_[0] = is_task ? work : Value();
    return run_main_fiber();
}

std::optional<Value> Interpreter::proceed() {
    OSCAR_ASSERT(is_paused() && running() == &main_fiber_, "a run goes on only from outside its script");
    const ScopedValue cause(director_.execution.cause, std::exchange(paused_cause_, {}).value());
    running_.pop_back();
    return run_main_fiber();
}

std::optional<Value> Interpreter::run_main_fiber() {
    const std::optional<Value> result = run(main_fiber_);
    if (!result) {
        running_.push_back(&main_fiber_);
        paused_cause_ = director_.execution.cause;
    }
    return result;
}

void Interpreter::prepare(Fiber& fiber, const Value& task) {
    accept(fiber, 0, task);
}

bool Interpreter::resume(Fiber& fiber, const Value& answer) {
    const ScopedValue cause(director_.execution.cause, director_.execution.cause);
    const Fiber::Frame& top = fiber.frames_.back();
    if (top.next != top.block->code->instructions.data()) fiber.stack_[top.base + top.next[-1].a] = answer;
    return run(fiber).has_value();
}

std::optional<Value> Interpreter::run(Fiber& fiber) {
    struct Running {
        std::vector<Fiber*>& fibers;
        ~Running() { fibers.pop_back(); }
    };
    OSCAR_ASSERT(active_execution == &director_.execution,
                 "script code runs only while its director is active");
    running_.push_back(&fiber);
    const Running scope{running_};
    while (true) {
        try {
            return execute(fiber);
        } catch (Error& error) {
            if (catch_error(fiber, error)) continue;
            add_call_chain(fiber, error);
            if (director_.clients != nullptr && disable_client_code(fiber, error)) {
                if (fiber.frames_.empty()) return Value();
                continue;
            }
            fiber.frames_.clear();
            throw;
        } catch (...) {
            fiber.frames_.clear();
            throw;
        }
    }
}

bool Interpreter::catch_error(Fiber& fiber, const Error& error) {
    if (error.kind >= Error::Kind::interrupted) return false;
    for (std::size_t depth = fiber.frames_.size(); depth > 0; --depth) {
        Fiber::Frame& frame = fiber.frames_[depth - 1];
        const Code& code = *frame.block->code;
        const std::ptrdiff_t at = frame.next - code.instructions.data() - 1;
        for (const Code::Handler& handler : code.handlers) {
            if (at < handler.begin || at >= handler.end) continue;
            fiber.stack_[frame.base + handler.variable] =
                error.kind == Error::Kind::thrown ? thrown_ : director_.heap.text(error.message);
            frame.next = &code.instructions[handler.target];
            fiber.frames_.resize(depth);
            return true;
        }
    }
    return false;
}

bool Interpreter::disable_client_code(Fiber& fiber, const Error& error) {
    const auto client_in = [](const Fiber::Frame& frame) {
        return SourceSpan{frame.block->code->source}.client();
    };
    for (const Fiber* outer : running_) {
        if (outer != &fiber && std::ranges::any_of(outer->frames_, client_in)) return false;
    }
    const auto first = std::ranges::find_if(fiber.frames_, client_in);
    if (first == fiber.frames_.end() || !report_to_client(director_, client_in(*first), error)) return false;
    // In place, since other fibers may be waiting inside it.
    Code& code = *first->block->code;
    code.is_disabled = true;
    std::ranges::fill(code.instructions, Instruction{.op = Op::return_value});
    code.instructions[0] = {.op = Op::constant, .b = static_cast<std::uint32_t>(code.constants.size())};
    code.constants.emplace_back();
    fiber.stack_[first->base] = {};
    fiber.frames_.erase(first, fiber.frames_.end());
    return true;
}

void Interpreter::add_call_chain(const Fiber& fiber, Error& error) {
    // Counting lines takes time, and the frames of a recursion are all at one instruction.
    const Instruction* previous = nullptr;
    std::string called;
    for (auto frame = fiber.frames_.rbegin(); frame != fiber.frames_.rend(); ++frame) {
        const Code& code = *frame->block->code;
        if (!code.source || std::exchange(previous, frame->next) == frame->next) continue;
        const Location here = span_in(code, frame->next).locate();
        if (!error.location.known()) {
            error.location = here;
        } else if (!called.empty()) {
            error.add_context(fmt::format("in {}, called from {}", called, here.label()));
        } else if (here.file != error.location.file || here.line != error.location.line) {
            error.add_context("while carrying out " + here.label());
        }
        called = code.name;
    }
}

void Interpreter::grow_stack(Fiber& fiber, const Code& code, std::size_t base, std::size_t arguments) {
    if (arguments != code.parameters)
        throw wrong_argument_count(code.name, code.parameters, code.parameters, arguments);
    if (fiber.frames_.size() > max_call_depth) {
        throw Error(fmt::format("calls are nested more than {} deep", max_call_depth))
            .hint("a function or method may be calling itself without end");
    }
    if (fiber.frames_.size() == fiber.frames_.capacity())
        fiber.frames_.reserve(std::min(2 * fiber.frames_.size() + 2, max_call_depth + 1));
    if (fiber.stack_.size() < base + code.registers) fiber.stack_.resize(2 * (base + code.registers));
}

bool Interpreter::accept(Fiber& fiber, std::size_t slot, const Value& result) {
    if (result.is(Type::suspension)) return false;
    if (result.is(Type::task)) enter(fiber, *task_runner_, slot, 0);
    fiber.stack_[slot] = result;
    gc_safepoint();
    return true;
}

bool Interpreter::call_native(Fiber& fiber, std::size_t base, std::size_t arguments) {
    const auto* block = fiber.stack_[base].as<Block>();
    if (block == nullptr) {
        throw Error(describe(fiber.stack_[base]) + " cannot be called")
            .hint("if the `(` starts a new statement, a `;` is missing before it");
    }
    const NativeFunction& native = *block->native;
    if (arguments < native.min_arguments || arguments > native.max_arguments) {
        throw wrong_argument_count(fmt::format("`{}`", native.signature), native.min_arguments,
                                   native.max_arguments, arguments);
    }
    return accept(fiber, base, native.run(director_, Arguments(fiber.stack_).subspan(base + 1, arguments)));
}

bool Interpreter::send(Fiber& fiber, std::size_t base, const Message& message) {
    const Value argument = takes_argument(message.suffix) ? fiber.stack_[base + 1] : Value();
    return accept(fiber, base, deliver(director_, Value(fiber.stack_[base]), message, argument));
}

bool Interpreter::send_indexed(Fiber& fiber, std::size_t base, Message message, const Instruction& i) {
    const Arguments indices = Arguments(fiber.stack_).subspan(base + 2, i.c);
    message.indices.assign(indices.begin(), indices.end());
    // In `cars.wheels[0] = x` the index picks one of the answers of all the cars.
    const Value receiver = resolved(fiber.stack_[base]);
    const auto* object = receiver.as<Object>();
    if (i.sign == '.' &&
        (object == nullptr || (object->members() != nullptr && !understands(*object, {message.name})))) {
        fiber.stack_[base] = director_.send(receiver, Message{message.name});
        message = message.after_first();
    }
    return send(fiber, base, message);
}

bool Interpreter::step_task(Fiber& fiber) {
    const std::size_t base = fiber.frames_.back().base;
    const Task::Step step = fiber.stack_[base].as<Task>()->next(director_, Value(fiber.stack_[base + 1]));
    if (step.kind == Task::Step::Kind::done) {
        fiber.stack_[base] = step.value;
        fiber.frames_.pop_back();
        return !fiber.frames_.empty();
    }
    if (step.kind == Task::Step::Kind::pause) {
        --fiber.frames_.back().next;  // so that going on costs none of the script's steps
        // Any other fiber has native code waiting beneath it, and so goes on at once.
        return !can_pause();
    }
    if (step.kind == Task::Step::Kind::collect) return accept(fiber, base + 1, step.value);
    enter(fiber, *step.value.as<Block>(), base + 1, step.arguments.size());
    fiber.stack_[base + 1] = step.self;
    std::copy(step.arguments.begin(), step.arguments.end(),
              fiber.stack_.begin() + static_cast<std::ptrdiff_t>(base) + 2);
    return true;
}

void Interpreter::gc_safepoint() {
    if (!running_.empty()) director_.collect_garbage_if_due();
}

SourceSpan Interpreter::current_span() const {
    for (auto fiber = running_.rbegin(); fiber != running_.rend(); ++fiber) {
        if (SourceSpan found = (*fiber)->current_span(); found.source) return found;
    }
    return {};
}

SourceSpan Interpreter::outermost_span() const {
    if (running_.empty() || running_[0]->frames_.empty()) return {};
    const Fiber::Frame& frame = running_[0]->frames_[0];
    return frame.block->code->source ? span_in(*frame.block->code, frame.next) : SourceSpan();
}

Object* Interpreter::initialised_object() const {
    if (running_.empty()) return nullptr;
    const Fiber& fiber = *running_.back();
    for (const Fiber::Frame& frame : std::views::reverse(fiber.frames_)) {
        if (frame.block->is_initialiser) return fiber.stack_[frame.base].as<Object>();
    }
    return nullptr;
}

std::vector<Value> Interpreter::receivers_being_set() const {
    std::vector<Value> receivers;
    for (const Fiber* fiber : running_) {
        for (const Fiber::Frame& frame : fiber->frames_) {
            const std::vector<Code::SetterArgument>& all = frame.block->code->setter_arguments;
            const std::ptrdiff_t at = frame.next - frame.block->code->instructions.data() - 1;
            const auto after =
                std::ranges::partition_point(all, [&](const auto& one) { return one.begin <= at; });
            for (std::ptrdiff_t i = after - all.begin() - 1; i >= 0; i = all[i].outer) {
                if (at < all[i].end) receivers.push_back(fiber->stack_[frame.base + all[i].receiver]);
            }
        }
    }
    return receivers;
}

std::uint64_t Interpreter::client() const {
    for (const Fiber* fiber : running_) {
        for (const Fiber::Frame& frame : fiber->frames_) {
            if (const std::uint64_t sender = SourceSpan{frame.block->code->source}.client()) return sender;
        }
    }
    return 0;
}

void Interpreter::trace(Tracer& tracer) const {
    tracer.mark(task_runner_);
    tracer.mark(thrown_);
    main_fiber_.trace(tracer);
    for (const Fiber* fiber : running_) fiber->trace(tracer);
    for (const auto& fiber : spare_fibers_) fiber->trace(tracer);
}

}  // namespace oscar::inline director
