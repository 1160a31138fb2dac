#include "base/curves.hpp"
#include "classes/common/conversions.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {

namespace {

class Matrix final : public Object {
public:
    static constexpr const char* class_name = "MATRIX";

    void identity() { value.set(Mat4(1)); }
    void multiply(const Mat4& other) { value.set(value() * other); }
    void translate(const Vec3& offset) { multiply(translation(offset)); }
    void scale(const Extents& factors) { multiply(scaling(factors.xyz)); }
    template <int Axis>
    void rotate(double degrees) {
        multiply(glm::mat4_cast(rotation_about(Mat3(1)[Axis], degrees)));
    }
    void transpose() { value.set(glm::transpose(value())); }
    void invert() {
        if (!std::isnormal(determinant())) throw Error(description() + " has no inverse");
        value.set(glm::inverse(value()));
    }
    double determinant() const { return glm::determinant(value()); }
    Vec3 transform(const Vec3& point) const {
        const glm::dvec4 moved = value() * glm::dvec4(point, 1);
        return Vec3(moved) / moved.w;
    }

    Slot<Mat4> value{Mat4(1)};
};

}  // namespace

}  // namespace oscar::classes

namespace oscar::inline director {

std::optional<Mat4> Convert<Mat4>::from(const Value& value) {
    if (const auto other = Convert<classes::Matrix*>::from(value)) return (*other)->value();
    const auto rows = Convert<std::vector<Coordinates>>::from(value);
    if (!rows || rows->size() < 3 || rows->size() > 4) return std::nullopt;
    Mat4 matrix(1);
    for (int row = 0; row < std::ssize(*rows); ++row) {
        if ((*rows)[row].size() != rows->size()) return std::nullopt;
        for (int column = 0; column < std::ssize(*rows); ++column) matrix[column][row] = (*rows)[row][column];
    }
    return matrix;
}

Value Convert<Mat4>::to(Heap& heap, const Mat4& item) {
    std::vector<Value> rows(4);
    for (int row = 0; row < 4; ++row)
        rows[row] = heap.list({item[0][row], item[1][row], item[2][row], item[3][row]});
    return heap.list(std::move(rows));
}

}  // namespace oscar::inline director

namespace oscar::classes {

void declare_matrix(Director& director) {
    ClassBuilder<Matrix>(
        director, "OBJECT",
        "A 4 by 4 transform. Each operation multiplies on the right, so it acts on a point first.")
        .slot("value", &Matrix::value, "Its rows.")
        .method("identity!", &Matrix::identity, "Makes it change nothing.")
        .method("multiply: matrix", &Matrix::multiply, "Multiplies it by another.")
        .method("translate: offset", &Matrix::translate, "Adds a shift.")
        .method("scale: factors", &Matrix::scale, "Adds a scaling, by one number or three.")
        .method("rotate_x: degrees", &Matrix::rotate<0>, "Adds a turn about x.")
        .method("rotate_y: degrees", &Matrix::rotate<1>, "Adds a turn about y.")
        .method("rotate_z: degrees", &Matrix::rotate<2>, "Adds a turn about z.")
        .method("transpose!", &Matrix::transpose, "Swaps rows and columns.")
        .method("invert!", &Matrix::invert, "Makes it its inverse.")
        .method("determinant?", &Matrix::determinant, "Its determinant.")
        .method("transform: point", &Matrix::transform, "Where it takes a point.");
}

}  // namespace oscar::classes
