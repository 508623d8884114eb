#include "device/device.hpp"

#include "base/error.hpp"
#include "device/cuda/card_probe.hpp"
#include "device/cuda/cuda_device.hpp"
#include "device/sim/simulated_device.hpp"

namespace warploupe {

std::unique_ptr<Device> openDevice(DeviceChoice choice) {
    if (choice == DeviceChoice::Simulator) return std::make_unique<SimulatedDevice>("chosen with --device sim");
    const CardFacts card = probeCard();
    const std::optional<Problem> problem = whyUnusable(card);
    if (!problem) return std::make_unique<CudaDevice>(card);
    if (choice == DeviceChoice::Auto) return std::make_unique<SimulatedDevice>(problem->cause);
    throw Error("Cannot use CUDA: {}. {} Or use --device sim.", problem->cause, problem->remedy);
}

}  // namespace warploupe
