#pragma once

// Emits the instructions of one `Code`, and allocates registers for its variables and temporaries.

#include <map>
#include <optional>
#include <set>
#include <string_view>

#include "director/bytecode/code.hpp"
#include "parser/syntax.hpp"

namespace oscar::inline director {

using Register = std::uint32_t;

class CodeWriter {
public:
    /// Where a variable lives.
    struct Variable {
        enum class Storage : std::uint8_t { in_register, in_box, captured };
        Storage storage;
        std::uint32_t index;
    };

    /// Frees, when destroyed, the registers and variables that were allocated during its lifetime.
    class Scope {
    public:
        explicit Scope(CodeWriter& writer)
            : writer_(writer),
              registers_(writer.free_register_),
              locals_(writer.locals_.size()),
              end_(writer.scope_end_) {}
        /// Its variables are seen no further than the end of `extent`.
        Scope(CodeWriter& writer, const parser::Node& extent) : Scope(writer) {
            writer.scope_end_ = extent.span.end;
        }
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope() {
            writer_.free_register_ = registers_;
            writer_.locals_.resize(locals_);
            writer_.scope_end_ = end_;
        }

    private:
        CodeWriter& writer_;
        Register registers_;
        std::size_t locals_;
        std::uint32_t end_;
    };

    /// `body` is searched for the names that blocks inside it mention. `outer` is the code around it.
    CodeWriter(Code& target, const parser::Node& body, CodeWriter* outer);

    std::uint32_t emit(const parser::Node& where, Op op, std::uint32_t a = 0, std::uint32_t b = 0,
                       std::uint32_t c = 0);
    void emit_constant(const parser::Node& where, Register target, const Value& value);
    std::uint32_t add_constant(const Value& value);
    std::uint32_t next_address() const { return code.instructions.size(); }
    /// Points the jump instruction at index `jump` to the next instruction to be emitted.
    void patch_jump(std::uint32_t jump) { code.instructions[jump].c = next_address(); }

    Register reserve();
    /// Makes the value in `reg` a variable, boxing it if a block may capture it.
    void declare(const parser::Node& name, Register reg);
    void check_variable_name(const parser::Node& name) const;
    /// Finds a local or captured variable. Gives nullopt for a global name.
    std::optional<Variable> find(std::string_view name);
    void load(const parser::Node& where, const Variable& variable, Register target);
    void store(const parser::Node& where, const Variable& variable, Register source);

    Code& code;

private:
    struct Local {
        std::string_view name;
        Variable variable;
    };

    void note_captured_names(const parser::Node& node, bool in_block);

    CodeWriter* outer_;
    std::map<std::string_view, std::vector<std::uint32_t>> mentions_in_blocks_;  ///< Offsets, ascending.
    std::uint32_t scope_end_ = UINT32_MAX;
    std::vector<Local> locals_;
    std::vector<Local> captures_;
    Register free_register_ = 1;
};

}  // namespace oscar::inline director
