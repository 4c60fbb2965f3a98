"""Linear layers quantized to 8 bits, for x86 CPUs.

torch's dynamic quantization uses one scale for a whole batch, so RoBERTa's few outlier channels leave the others no
precision. Here each token has its own scale, and SmoothQuant (Xiao et al. 2023) moves the square root of each input
channel's magnitude into the weights.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

_MAX_QUANTIZED_WEIGHT = 63  # AVX2 adds two products in 16 bits, so 127 could overflow
_INPUT_ZERO_POINT = 128


def is_int8_supported(device: torch.device) -> bool:
    """Return whether `device` is a CPU with the AVX instructions that the int8 layers need."""
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")


class QuantizedLinear(nn.Module):
    """An 8-bit replacement for `layer`. `input_maxima` is the largest absolute value of each input channel."""

    def __init__(self, layer: nn.Linear, input_maxima: Tensor) -> None:
        super().__init__()
        self.smoothing = (layer.weight.abs().amax(0).clamp(min=1e-5) / input_maxima.clamp(min=1e-3)).sqrt()
        weight = layer.weight / self.smoothing
        self.weight_scales = weight.abs().amax(1).clamp(min=1e-12) / _MAX_QUANTIZED_WEIGHT
        quantized_weight = weight.div_(self.weight_scales[:, None]).round_().to(torch.int8)
        self.packed_weight = torch.ops.onednn.qlinear_prepack(quantized_weight, None)
        self.weight_zero_points = torch.zeros(len(weight), dtype=torch.long)
        self.output_bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach().clone()

    def forward(self, inputs: Tensor) -> Tensor:
        """Quantize each token of `inputs` with its own scale, apply the layer, and return float32 outputs."""
        inputs = inputs * self.smoothing
        token_scales = inputs.abs().amax(-1, keepdim=True).clamp_(min=1e-12) / (_INPUT_ZERO_POINT - 1)
        quantized_inputs = inputs.div_(token_scales).add_(_INPUT_ZERO_POINT + 0.5).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            quantized_inputs,
            1.0,  # input scale
            _INPUT_ZERO_POINT,
            self.packed_weight,
            self.weight_scales,
            self.weight_zero_points,
            None,  # bias
            1.0,  # output scale
            0,  # output zero point
            torch.float32,
            "none",  # fused operation, with its arguments and algorithm
            [],
            "",
        )
        return torch.addcmul(self.output_bias, products, token_scales, out=products)


@contextmanager
def calibrate_and_quantize(layers: nn.Module) -> Iterator[None]:
    """Record the input ranges of the linear modules in `layers` during the block, then replace them by 8-bit ones."""
    input_maxima: dict[nn.Module, Tensor] = {}
    linear_modules = {name: module for name, module in layers.named_modules() if isinstance(module, nn.Linear)}
    for module in linear_modules.values():
        module.register_forward_pre_hook(
            lambda module, args: input_maxima.update({module: args[0].abs().flatten(0, -2).amax(0)})
        )
    yield
    for name, module in linear_modules.items():
        layers.set_submodule(name, QuantizedLinear(module, input_maxima[module]))
