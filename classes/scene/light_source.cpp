#include "classes/scene/light_source.hpp"

#include <algorithm>
#include <typeinfo>

#include "classes/cast/actor.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_renderer.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/schedule.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar::classes {

namespace {

class AimedLight : public LightSource {
public:
    static constexpr const char* class_name = "AIMED_LIGHT";

    void add_to(Shot& shot) const override {
        const Mat4 to_world = parent().get() != nullptr ? parent().get()->world_transform() : Mat4(1);
        Light light{.identity = serial(),
                    .color = color(),
                    .intensity = intensity(),
                    .position = transform_point(to_world, position())};
        const Vec3 back = Mat3(to_world) * (position() - focal_point());
        set_geometry(light, glm::length(back));
        if (back == Vec3(0) && light.kind != LightKind::point)
            throw Error(description() + " has no direction: its `position` is its `focal_point`")
                .at(made_at());
        if (light.kind != LightKind::point) light.to_light = glm::normalize(back);
        if (light.kind == LightKind::distant) light.position = Vec3(0);
        shot.lights.push_back(light);
    }

    Slot<Vec3> position{Vec3(1, 2, 2)};
    Slot<Vec3> focal_point{Vec3(0)};
    Slot<Ref<Actor>> parent;

protected:
    virtual void set_geometry(Light& light, double distance) const = 0;
};

class DistantLight final : public AimedLight {
public:
    static constexpr const char* class_name = "LIGHT";

    Slot<double> angle{4};

private:
    void set_geometry(Light& light, double /*distance*/) const override { light.size = Vec2(angle()); }
};

class PointLight : public AimedLight {
public:
    static constexpr const char* class_name = "POINT_LIGHT";

    Slot<std::optional<double>> reach;
    Slot<std::optional<Vec2>> size;

    std::optional<std::vector<double>> sides() const {
        if (!size()) return std::nullopt;
        return std::vector{size()->x, size()->y};
    }
    void set_sides(const std::optional<std::vector<double>>& given) {
        if (given && (given->empty() || given->size() > 2))
            throw Error("a light's `size` is one number or two");
        size.set(given ? std::optional(Vec2(given->front(), given->back())) : std::nullopt);
    }

protected:
    void set_geometry(Light& light, double distance) const override {
        // The first distance is kept for the whole scene, or a light that came nearer would get no brighter.
        const std::uint64_t run = director().schedule().run_number();
        if (std::exchange(measured_in_run_, run) != run) first_distance_ = distance > 0 ? distance : 1;
        light.kind = LightKind::point;
        light.reference_distance = reach().value_or(first_distance_);
        light.size = size().value_or(Vec2(0.06 * light.reference_distance));
    }

private:
    mutable std::uint64_t measured_in_run_ = 0;
    mutable double first_distance_ = 1;
};

class SpotLight final : public PointLight {
public:
    static constexpr const char* class_name = "SPOT_LIGHT";

    Slot<double> cone{50};
    Slot<double> softness{0.3};

private:
    void set_geometry(Light& light, double distance) const override {
        PointLight::set_geometry(light, distance);
        light.kind = LightKind::spot;
        light.cone = {cone() * (1 - softness()), cone()};
    }
};

class AreaLight final : public PointLight {
public:
    static constexpr const char* class_name = "AREA_LIGHT";

private:
    void set_geometry(Light& light, double distance) const override {
        PointLight::set_geometry(light, distance);
        light.kind = LightKind::area;
        light.size = size().value_or(Vec2(0.5 * light.reference_distance));
    }
};

class EnvironmentLight final : public LightSource {
public:
    static constexpr const char* class_name = "ENVIRONMENT";

    void set_file(const std::optional<FileName>& name) {
        if (name) files().open_panorama(name->path);
        file.set(name);
    }

    void add_to(Shot& shot) const override {
        if (shot.environment)
            throw Error("a scene can have only one ENVIRONMENT on at a time")
                .at(made_at())
                .hint("send the other `off!`");
        shot.environment = {std::nullopt, color(), intensity(), turn(), backdrop()};
        if (file()) shot.environment->panorama = {file()->path, files().panorama_hash(file()->path)};
    }

    Slot<std::optional<FileName>> file;
    Slot<double> turn;
    Slot<bool> backdrop{true};

private:
    geometry::FileShapes& files() const { return *director().service<geometry::GeometryStore>().file_shapes; }
};

/// The running scene's lights, whether on or off.
std::vector<LightSource*> lights_in_use(const Director& director) {
    const Scene* scene = Scene::running(director);
    if (scene == nullptr) return {};
    const std::vector<SceneRenderer*> all = scene->renderers().get();
    return !all.empty() && all[0]->lights.is_set() ? all[0]->lights().get() : scene->cast_of<LightSource>();
}

std::optional<bool> shows_background(Scene& scene) {
    if (Scene::running(scene.director()) != &scene) return std::nullopt;
    return scene.background().stops.empty() ||
           std::ranges::none_of(lights_in_use(scene.director()), [](const LightSource* light) {
               const auto* env = dynamic_cast<const EnvironmentLight*>(light);
               return env != nullptr && env->visible() && env->backdrop();
           });
}

}  // namespace

void declare_light(Director& director) {
    ClassBuilder<LightSource>(director, "CAST_MEMBER",
                              "What lights share. A scene with none gets a studio rig.")
        .slot("color", &LightSource::color, "Its colour.", {.blend = Blend::color})
        .slot("intensity", &LightSource::intensity, "At 1, a surface that faces it shows its own colour.",
              {.limits = Limits{0, 1e12}});
    ClassBuilder<AimedLight>(director, "LIGHT_SOURCE", "What lights that shine from one side share.")
        .slot("position", &AimedLight::position,
              "Where it shines from. Of a distant light, only the direction counts.")
        .slot("focal_point", &AimedLight::focal_point, "A point that it shines at.")
        .slot("parent", &AimedLight::parent,
              "An actor that it moves with, in whose coordinates those two are.");
    ClassBuilder<DistantLight>(director, "AIMED_LIGHT", "A distant light, like the sun.")
        .slot("angle", &DistantLight::angle,
              "How wide it looks, which softens its shadows. The sun's is 0.5.", {"degrees", Limits{0, 120}});
    ClassBuilder<PointLight>(director, "AIMED_LIGHT",
                             "A bulb. Its light falls off by the square of the distance.")
        .slot("reach", &PointLight::reach,
              "The distance at which it has its `intensity`. With nil, that to its focal point when the "
              "scene starts.",
              {.limits = positive})
        .slot("size", &PointLight::size, &PointLight::sides, &PointLight::set_sides,
              "Its diameter or an area's two sides, which soften its shadows. With nil, 6% of its reach, or "
              "half for an area.",
              {.limits = not_negative});
    ClassBuilder<SpotLight>(director, "POINT_LIGHT", "A bulb that shines in a cone.")
        .slot("cone", &SpotLight::cone, "The cone's whole angle.", {"degrees", Limits{0, 180, true}})
        .slot("softness", &SpotLight::softness, "The share of that over which it fades.",
              {.limits = zero_to_one});
    const ClassBuilder<AreaLight> area(director, "POINT_LIGHT",
                                       "A glowing rectangle that faces its focal point.");
    using E = EnvironmentLight;
    ClassBuilder<E>(director, "LIGHT_SOURCE",
                    "Light from all round: an even colour, or a panorama times that colour.")
        .slot("file", &E::file, &E::file, &E::set_file,
              "A picture by latitude and longitude: a .hdr file, or a PNG or JPEG.")
        .slot("turn", &E::turn, "How far it is turned about the scene's `up`.", {"degrees"})
        .slot("backdrop", &E::backdrop, "Whether it is seen in place of the scene's background.");
    IdleRules<LightSource>(director).used_if(
        [](LightSource& light) {
            return !is_unreferenced(light) || std::ranges::count(lights_in_use(light.director()), &light) > 0;
        },
        "no scene has it in its `cast=`, or among its renderer's `lights=`");
    IdleRules<PointLight>(director).only_if(
        {"focal_point"},
        [](PointLight& light) { return typeid(light) != typeid(PointLight) || !light.reach(); },
        "it shines every way, and has a `reach=` of its own");
    IdleRules<E>(director).only_with({"turn"}, {"file"});
    IdleRules<Scene>(director).only_if({"background"}, shows_background,
                                       "an ENVIRONMENT is seen in its place", "give that `backdrop= false`");
}

}  // namespace oscar::classes
