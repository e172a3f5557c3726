from d3pm_solutions.cli import main

if __name__ == "__main__":
    main()
