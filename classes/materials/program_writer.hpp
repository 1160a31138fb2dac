#pragma once

#include <optional>
#include <span>

#include "director/values/value.hpp"
#include "stage/surface_program.hpp"

namespace oscar {

/// What an expression of a surface comes to.
struct SurfaceTerm {
    SurfaceProgram::Index place = 0;
    int width = 0;  ///< From 1 to 3. With 0 it is not in the program, and is one of the two below.
    Value known;
    bool is_point = false;  ///< The block's parameter.
};

/// Adds steps to a surface program. Its errors have no place.
class ProgramWriter {
public:
    using Term = SurfaceTerm;
    using Op = SurfaceProgram::Op;

    /// The same, in the program. An error unless it is a number, a vector or a colour.
    Term placed(const Term& term);
    Term number(double number) { return placed({.known = number}); }
    Term vector(const Vec3& vector, int width = 3);
    /// Element by element. A number goes with a vector of any length.
    Term each(Op op, const std::vector<Term>& operands);
    Term select(const Term& condition, const Term& if_true, const Term& otherwise);
    Term join(std::span<const Term> numbers);
    Term part(const Term& vector, int index);
    Term picture(const PictureName& name, const Term& place, const Term& blur);
    Term arithmetic(std::string_view sign, const Term& left, const Term& right);
    /// One of the built-in functions. Nothing if a surface cannot use it.
    std::optional<Term> call(const std::string& name, const std::vector<Term>& arguments);

    SurfaceProgram program;

private:
    Term add(SurfaceProgram::Step step, int width);
    /// With three components, of which those that it lacks are 0.
    Term as_point(const Term& term);
    Term dot(const Term& a, const Term& b);
    std::optional<Term> call_on_vectors(const std::string& name, const std::vector<Term>& arguments);
};

}  // namespace oscar
