"""Image training with Lightning and timm, fed by a slow loader. Arguments name fixes; `all` times each one."""

import sys
import time

import lightning
import numpy
import timm
import torch
from PIL import Image
from torchvision import transforms


class Pictures(torch.utils.data.Dataset):
    picture = Image.fromarray(numpy.random.default_rng(0).integers(0, 255, (400, 400, 3), dtype="uint8"))
    augment = transforms.Compose(
        [transforms.RandomResizedCrop(224), transforms.ColorJitter(0.4, 0.4), transforms.ToTensor()]
    )

    def __len__(self):
        return 64 * 34

    def __getitem__(self, index):
        return self.augment(self.picture), index % 10


class Classifier(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = timm.create_model("resnet34", num_classes=10)

    def training_step(self, batch, index):
        if index == 4:
            self.start = time.perf_counter()
        images, labels = batch
        loss = torch.nn.functional.cross_entropy(self.net(images), labels)
        self.last = loss.item()
        return loss

    def on_train_batch_end(self, *_):
        # Ending the workers and the trainer takes as long as several steps.
        self.end = time.perf_counter()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.01, momentum=0.9)


def train(fixes):
    loader = torch.utils.data.DataLoader(
        Pictures(), 64, num_workers=12 if "workers" in fixes else 2, pin_memory="pin" in fixes
    )
    model = Classifier()
    lightning.Trainer(
        max_epochs=1, logger=False, enable_checkpointing=False, enable_progress_bar=False, enable_model_summary=False
    ).fit(model, loader)
    print(f"{'+'.join(fixes) or 'as written'}: {(model.end - model.start) / 30 * 1e3:.1f} ms a step", flush=True)


for fixes in ([], ["pin"], ["workers"], ["workers", "pin"]) if sys.argv[1:] == ["all"] else [sys.argv[1:]]:
    train(fixes)
