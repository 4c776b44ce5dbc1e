"""Fine-tunes a vision transformer on 200 species of bird."""

import lightning as L
import stopwatch
import timm
import torch
import torch.nn.functional as F
from lightning.pytorch.plugins.environments import LightningEnvironment

clock = stopwatch.start(__file__, torch.cuda.synchronize)


class BirdClassifier(L.LightningModule):
    def __init__(self, lr=5e-5):
        super().__init__()
        self.lr = lr
        self.backbone = timm.create_model("vit_base_patch16_224", num_classes=200)

    def training_step(self, batch, batch_idx):
        images, species = batch
        return F.cross_entropy(self.backbone(images), species, label_smoothing=0.1)

    def on_train_batch_end(self, outputs, batch, batch_idx):
        self.trainer.should_stop = not clock.running()

    def configure_optimizers(self):
        return torch.optim.AdamW(self.parameters(), lr=self.lr, weight_decay=0.05, fused=True)


with torch.device("cuda"):
    model = BirdClassifier()
    batches = [(torch.randn(32, 3, 224, 224), torch.randint(200, (32,))) for _ in range(8)]

trainer = L.Trainer(
    accelerator="gpu",
    devices=1,
    plugins=[LightningEnvironment()],
    max_epochs=1,
    logger=False,
    enable_checkpointing=False,
    enable_progress_bar=False,
    enable_model_summary=False,
)
trainer.fit(model, torch.utils.data.DataLoader(batches * 200, batch_size=None))
