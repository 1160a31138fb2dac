#include "renderers/common/omissions.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace oscar::renderers {

namespace {

constexpr std::array feature_names{"shadows",
                                   "reflections",
                                   "refraction",
                                   "bumps",
                                   "opacity and finish that vary over a surface",
                                   "the floor's pattern",
                                   "a floor that shows only shadows",
                                   "the detail of a panorama's light",
                                   "the picture in the background",
                                   "fog",
                                   "`fog_start`",
                                   "volumes",
                                   "motion blur",
                                   "depth of field",
                                   "`clipping_range`",
                                   "outlines",
                                   "overlays",
                                   "the hiding of see-through actors' inner layers"};

bool has(const Instance& instance, Feature feature) {
    using enum SurfaceProgram::Input;
    const std::optional<Finish>& finish = instance.material.finish;
    const auto sets = [&](SurfaceProgram::Input result) {
        return finish && finish->program && finish->program->sets(result);
    };
    switch (feature) {
        case Feature::reflections:
            return finish && (finish->metal > 0 || (finish->gloss > 0 && finish->roughness < 0.2));
        case Feature::refraction: return finish && finish->glass > 0;
        case Feature::bumps: return sets(height) && finish->bump != 0;
        case Feature::programmed_finish:
            return sets(opacity) || sets(metal) || sets(roughness) || sets(emission);
        case Feature::floor_pattern: return instance.is_ground && sets(color);
        case Feature::shadow_floor: return instance.shows_only_shadows;
        case Feature::volumes: return instance.material.transfer_function.has_value();
        case Feature::nearest_layer:
            return instance.material.ghost != 0 && instance.material.opacity > 0 &&
                   instance.material.opacity < 1 && !instance.is_ground &&
                   !has(instance, Feature::refraction) && !has(instance, Feature::volumes);
        default: return false;
    }
}

bool has(const Shot& shot, Feature feature) {
    switch (feature) {
        case Feature::shadows: return shot.settings.shadows && !shot.instances.empty();
        case Feature::panorama: return shot.environment && shot.environment->panorama;
        case Feature::background_picture:
            return shot.has_backdrop() || (has(shot, Feature::panorama) && shot.environment->is_backdrop);
        case Feature::fog: return shot.fog.has_value();
        case Feature::fog_start: return shot.fog && shot.fog->start > 0;
        case Feature::motion_blur: return !shot.shutter_samples.empty();
        case Feature::depth_of_field: return shot.camera.aperture > 0;
        case Feature::clipping: return shot.camera.clipping.has_value();
        case Feature::outlines: return shot.settings.outline > 0;
        case Feature::overlays: return !shot.overlays.empty();
        default:
            return std::ranges::any_of(shot.instances,
                                       [&](const Instance& one) { return has(one, feature); });
    }
}

}  // namespace

void Omissions::check(const Shot& shot) {
    std::vector<std::string> names;
    std::erase_if(unreported_, [&](Feature feature) {
        if (!has(shot, feature)) return false;
        names.emplace_back(feature_names.at(static_cast<std::size_t>(feature)));
        return true;
    });
    if (!names.empty()) notices_.note(Diagnostic(renderer_name_ + " leaves out " + joined(names)));
}

}  // namespace oscar::renderers
