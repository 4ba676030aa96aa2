PACKAGE := -r requirements.txt
PACKAGE_FILE := requirements.txt

include setup.mk review.mk
