//! Reads images, YOLO labels and XTF side-scan files.
