from edgar_assets.cli import main

if __name__ == "__main__":
    main(prog_name="edgar-assets")
